// The verdict: a quick one with each fit, then the full one and its remedies once the fit is still.

import { $, element, say } from "./dom.js";
import { plot } from "./plot.js";
import { Channel, post } from "./server.js";
import { isCurrent, question } from "./state.js";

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

function remedyItem({ text, how, code }) {
  const typed = code ? [" ", element("code", {}, code)] : [];
  return element("li", {}, element("p", {}, text), element("p", { class: "how" }, how, ...typed));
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
}

function askForFull(model) {
  const work = async (signal) => ({ ...(await post("verdict", question(), signal)), model });
  if (isCurrent(model)) channel.ask(work, showFull);
  region.ariaBusy = false;
}

/** Called with each new scene. Moving one's own line leaves the model, and so the verdict. */
export function showVerdict({ verdict, model }) {
  if (full && isCurrent(full.model)) return;
  full = null;
  clearTimeout(settling);
  say($("#remedies-error"), "");
  if (verdict) draw(verdict);
  const isWanted = Boolean(verdict) && !plot.isDragging;
  region.ariaBusy = isWanted;
  if (isWanted) settling = setTimeout(askForFull, SETTLING_MS, model);
}
