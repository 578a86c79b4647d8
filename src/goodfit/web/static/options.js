// The fit's options, which are a click away, and the list of those in force.

import { offerColumns } from "./chooser.js";
import { CURVES, MENUS } from "./curves.js"; // written by the server
import { $, counted, element, whenChanged } from "./dom.js";
import { MODEL_DEFAULTS, edit, state, watch } from "./state.js";

const MOST_LISTED = 4;
const form = $("#options");
const opener = $("#show-options");
const fields = form.elements;

const columnOrText = (value) => (typeof value === "string" ? value : state.names[value]);
const rowNumbers = (rows) =>
  rows.length > MOST_LISTED
    ? counted(rows.length, "row")
    : `row${rows.length > 1 ? "s" : ""} ${rows.map((row) => row + 1).join(", ")}`;

/** What to call each choice while it is in force. */
const LABELS = {
  formula_curve: (name) => `Curve: ${CURVES[name].title}`,
  exclude: (rows) => `Left out: ${rowNumbers(rows)}`,
  where: (condition) => `Only where ${condition}`,
  weights: (value) => `Weights: ${columnOrText(value)}`,
  sigma: (value) => `Error bars: ${columnOrText(value)}`,
  family: (name) => `Family: ${MENUS.family[name]}`,
  method: (name) => `Method: ${MENUS.method[name]}`,
  errors: (name) => `Standard errors: ${MENUS.errors[name]}`,
  calculator: () => "Calculator",
};

function takeOff([key, label]) {
  const button = element("button", { "data-key": key, "aria-label": `Take off ${label}` }, label);
  button.onclick = () => {
    edit({ [key]: MODEL_DEFAULTS[key] });
    ($("#in-force button") ?? opener).focus();
  };
  return button;
}

const drawInForce = whenChanged((labels) => $("#in-force").replaceChildren(...labels.map(takeOff)));

function draw() {
  for (const name of ["weights", "sigma"]) {
    const value = state[name];
    const expression = typeof value === "string" && value ? [[value, value]] : [];
    offerColumns(fields[name], value, [...expression, ["", "none"]]);
  }
  for (const option of fields.sigma) option.disabled = option.index === state.response;
  for (const name in MENUS) fields[name].value = state[name];
  fields.calculator.checked = state.calculator;
  const isInForce = (key) => String(state[key]) !== String(MODEL_DEFAULTS[key]);
  const keys = Object.keys(LABELS).filter(isInForce);
  drawInForce(keys.map((key) => [key, LABELS[key](state[key])]));
}

function onField({ target: { name, value, checked, selectedIndex } }) {
  if (name === "calculator") return edit({ calculator: checked });
  if (name in MENUS) return edit({ [name]: value });
  // Error bars set the weights, so there is only ever one of the two.
  const isColumn = selectedIndex < state.names.length;
  edit({ ...(value && { weights: "", sigma: "" }), [name]: isColumn ? selectedIndex : value });
}

export function startOptions() {
  for (const [name, menu] of Object.entries(MENUS)) {
    const choices = Object.entries(menu).map(([value, text]) => element("option", { value }, text));
    fields[name].append(...choices);
  }
  opener.onclick = () => {
    form.hidden = !form.hidden;
    opener.ariaExpanded = !form.hidden;
  };
  form.onchange = onField;
  watch(["names", "response", ...Object.keys(LABELS)], draw);
}
