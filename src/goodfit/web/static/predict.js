// The prediction boxes: y for a given x, and x for a given y.

import { $, element, say } from "./dom.js";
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
  control.value = valueOf(box);
  control.oninput = () => change({ inputs: { ...state.inputs, [box.name]: control.value } });
  const label = `${position ? "and" : "When"} ${box.name} is`;
  return element("label", {}, element("span", {}, label), control);
}

export function showBoxes({ inputs, invertible }) {
  if (!inputs || $("#predict").contains(document.activeElement)) return;
  boxes = inputs;
  $("#inputs").replaceChildren(...boxes.map(labelled));
  $("#backward").hidden = !invertible;
  $("#backward span").textContent = `Or work backwards: where does ${invertible} reach`;
  $("#target").value = state.target;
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
