// The working, summary, residuals, checks, predictions and Python. Only the open one is fetched.

import { $, $$, element, say } from "./dom.js";
import { download } from "./downloads.js";
import { showBoxes, showPredictions, typedValues } from "./predict.js";
import { Channel, post } from "./server.js";
import { change, question, state, watch } from "./state.js";

const SETTLING_MS = 200; // so that a panel does not compete with a drag
const FIGURES = {
  residuals: { topic: "residuals.png", alt: "The residuals, against x or the fitted values" },
  checks: { topic: "diagnostics.png", alt: "Four plots of the residuals" },
};
const channel = new Channel($("#panel"));
const [record, figure] = ["#record", "#diagnostics"].map($);
let scene = {};
let settling;
let isNewlyOpened = false;

function python({ code, needs_file }) {
  const listing = element("pre", { tabindex: 0 }, code);
  const copy = element("button", {}, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(listing);
    const isCopied = await navigator.clipboard.writeText(code).then(
      () => true,
      () => false,
    );
    copy.textContent = isCopied ? "Copied" : "Press Ctrl+C";
  };
  const data = element("button", {}, "Download table.parquet");
  data.onclick = () => download("table.parquet");
  return [element("div", { class: "actions" }, copy, ...(needs_file ? [data] : [])), listing];
}

function showRecord(topic, reply) {
  if (topic !== state.panel) return;
  say($("#panel-error"), reply.error?.message);
  if (reply.code) record.replaceChildren(...python(reply));
  // The library has escaped every piece of the user's text in it.
  else record.innerHTML = reply.html ?? "";
  showPredictions(reply);
  if (reply.error) figure.hidden = true;
  if (isNewlyOpened) $("#more").scrollIntoView({ block: "nearest", behavior: "smooth" });
  isNewlyOpened = false;
}

function showFigure(topic, { file, error }) {
  if (topic !== state.panel || !FIGURES[topic]) return;
  if (topic === "residuals") showRecord(topic, { error });
  figure.alt = FIGURES[topic].alt;
  URL.revokeObjectURL(figure.src);
  if (file) figure.src = URL.createObjectURL(file);
  figure.hidden = !file;
}

function refresh() {
  const topic = state.panel;
  if (!topic) return;
  if (topic === "predict") showBoxes(scene);
  const job = topic === "predict" ? "predict" : "panel";
  const work = async (signal) => {
    if (topic !== "residuals") {
      const reply = await post(job, question({ topic, ...typedValues() }), signal);
      if (!signal.aborted) showRecord(topic, reply);
      if (reply.error || !FIGURES[topic]) return {};
    }
    return post("download", question({ topic: FIGURES[topic].topic }), signal);
  };
  channel.ask(work, (reply) => showFigure(topic, reply));
}

function open() {
  for (const tab of $$("[data-panel]")) tab.ariaExpanded = tab.dataset.panel === state.panel;
  $("#panel").hidden = !state.panel;
  $("#predict").hidden = state.panel !== "predict";
  record.hidden = ["predict", "residuals"].includes(state.panel);
  figure.hidden = true;
  record.replaceChildren();
  say($("#panel-error"), "");
}

function choose(panel) {
  isNewlyOpened = true;
  change({ panel });
  refresh();
}

/** Called with each new fit. */
export function showPanel(latest) {
  scene = latest;
  clearTimeout(settling);
  if (state.panel === "predict") showBoxes(scene);
  settling = setTimeout(refresh, SETTLING_MS);
}

export function startPanels() {
  for (const tab of $$("[data-panel]")) {
    tab.setAttribute("aria-controls", "panel");
    tab.onclick = () => choose(state.panel === tab.dataset.panel ? null : tab.dataset.panel);
  }
  $("#verdict button").onclick = () => choose("checks");
  watch(["panel"], open);
  watch(["inputs", "target"], refresh);
}
