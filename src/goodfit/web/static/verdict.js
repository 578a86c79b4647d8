// The verdict: a quick one with each fit, then the full one and its remedies once the fit is still.

import { $, element, say } from "./dom.js";
import { plot } from "./plot.js";
import { showParameters } from "./result.js";
import { Channel, post } from "./server.js";
import { edit, isCurrent, question } from "./state.js";

const VERDICTS = {
  adequate: "Adequate",
  doubtful: "Doubtful",
  inadequate: "Inadequate",
  too_few_points: "Too few points to judge",
};
const SETTLING_MS = 150; // so that trials do not compete with typing or the arrow keys
const region = $("#verdict");
const channel = new Channel($("#remedies"));
let full = null;
let settling;

function remedyItem({ kind, text, label, choices }, at) {
  const id = `remedy-${at}`;
  const button = element("button", { "data-kind": kind, "aria-describedby": id }, label);
  button.onclick = () => {
    if (!full || !isCurrent(full.model)) return; // it was tried on another model
    edit(choices);
    $("#verdict button").focus();
  };
  return element("li", {}, button, " ", element("span", { id }, text));
}

function draw({ name, text, remedies = [] }) {
  region.className = name;
  say($("#verdict button"), VERDICTS[name]);
  say($("#verdict > p"), text);
  $("#remedies").hidden = !remedies.length;
  $("#remedies ol").replaceChildren(...remedies.map(remedyItem));
}

function showFull(reply) {
  if (!isCurrent(reply.model)) return;
  full = reply;
  if (reply.error) say($("#remedies-error"), `No remedies were tried. ${reply.error.message}`);
  else draw(reply);
  if (reply.parameters) showParameters(reply.parameters);
}

function askForFull(model) {
  const work = async (signal) => ({ ...(await post("verdict", question(), signal)), model });
  if (isCurrent(model)) channel.ask(work, showFull);
  region.ariaBusy = false;
}

/** Called with each new scene. Moving one's own line leaves the model, and so the verdict. */
export function showVerdict({ verdict, result, model }) {
  if (full && isCurrent(full.model)) return;
  full = null;
  clearTimeout(settling);
  say($("#remedies-error"), "");
  if (verdict) draw(verdict);
  showParameters(result?.parameters ?? []);
  const isWanted = Boolean(verdict) && !plot.isDragging;
  region.ariaBusy = isWanted;
  if (isWanted) settling = setTimeout(askForFull, SETTLING_MS, model);
}
