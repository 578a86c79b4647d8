// The prediction boxes: y for a given x, and x for a given y.

import { $, element, say, whenChanged } from "./dom.js";
import { change, state } from "./state.js";

let boxes = [];

function valueOf({ name, levels, example }) {
  const typed = Object.hasOwn(state.inputs, name) ? state.inputs[name] : undefined;
  return levels ? (levels.includes(typed) ? typed : levels[0]) : (typed ?? example);
}

function labelled(box, position) {
  const control = box.levels
    ? element("select", {}, ...box.levels.map((value) => element("option", { value }, value)))
    : element("input", { autocomplete: "off" });
  control.oninput = () => change({ inputs: { ...state.inputs, [box.name]: control.value } });
  const label = `${position ? "and" : "When"} ${box.name} is`;
  return element("label", {}, element("span", {}, label), control);
}

/** The boxes are rebuilt only for other predictors, so that one in use keeps the focus. */
const build = whenChanged((labels) => {
  const hadFocus = $("#inputs").contains(document.activeElement);
  $("#inputs").replaceChildren(...labels.map(labelled));
  if (hadFocus) $("#inputs :is(input, select)")?.focus();
});

function fill(control, text) {
  if (control.value !== text) control.value = text;
}

export function showBoxes({ inputs = [], invertible }) {
  boxes = inputs;
  build(boxes.map(({ name, levels }) => ({ name, levels })));
  boxes.forEach((box, at) => fill($("#inputs").children[at].lastChild, valueOf(box)));
  $("#backward").hidden = !invertible;
  $("#backward span").textContent = `Or work backwards: where does ${invertible} reach`;
  fill($("#target"), state.target);
}

export function typedValues() {
  const inputs = Object.fromEntries(boxes.map((box) => [box.name, valueOf(box)]));
  return { inputs, target: state.target };
}

export function showPredictions(reply) {
  for (const way of ["forward", "backward"]) {
    say($(`#${way} .error`), reply[way]?.error?.message);
    $(`#${way} .found`).innerHTML = reply[way]?.html ?? ""; // escaped by the library
  }
}

$("#target").oninput = ({ target }) => change({ target: target.value });
