// The choice of columns, and of a curve or a formula.

import { CURVES } from "./curves.js"; // written by the server
import { $, $$, element, keep, say, whenChanged } from "./dom.js";
import { edit, reframed, state, watch } from "./state.js";

const TYPING_PAUSE_MS = 250; // a formula is wrong for most of the time that it is being typed
const FOR_ANY_COLUMNS = ["linear", "binomial", "formula"];

const more = $("#more-curves");
const formula = $("#formula");
let scene = { takes_curves: true };

export function offerColumns(select, chosen, extra = []) {
  const labels = [...state.names.map((name, at) => [at, name]), ...extra];
  keep(select, labels.length, () => element("option")).forEach((option, at) => {
    [option.value, option.text] = labels[at];
  });
  select.value = chosen;
}

function pick(changes) {
  // A formula that the user never altered follows the columns.
  const formula = state.formula === scene.picked_model ? "" : state.formula;
  const family = (changes.response ?? state.response) === state.response ? state.family : "";
  edit({ ...changes, formula, family, follows_formula: false, ownLine: null, ...reframed() });
}

/** Choosing a column that is already in use swaps the two. */
function pickColumn(old, chosen) {
  const swapped = (at) => (at === old ? chosen : at === chosen ? old : at);
  pick({ response: swapped(state.response), predictors: state.predictors.map(swapped) });
}

function predictorSelect(position) {
  const select = element("select", { "aria-label": `Predictor ${position + 1}` });
  select.onchange = () => {
    if (select.value === "") pick({ predictors: state.predictors.toSpliced(position, 1) });
    else pickColumn(state.predictors[position], Number(select.value));
  };
  return select;
}

function unusedColumn() {
  return state.names.findIndex((_, at) => at !== state.response && !state.predictors.includes(at));
}

function draw() {
  const isFormula = state.curve === "formula";
  const plain = scene.takes_curves ? state.curve : "linear";
  const curve = isFormula ? "formula" : scene.family || plain;
  $("#columns").hidden = isFormula;
  $("#own-formula").hidden = $("#formula-help").hidden = !isFormula;
  if (document.activeElement !== formula) formula.value = state.formula;

  offerColumns($("#response"), state.response);
  const removal = state.predictors.length > 1 ? [["", "(remove)"]] : [];
  keep($("#predictors"), state.predictors.length, predictorSelect).forEach((select, position) =>
    offerColumns(select, state.predictors[position], removal),
  );
  $$(".suggestion").forEach((button, at) => say(button, scene.suggestions?.[at]));
  $("#add-predictor").hidden = unusedColumn() < 0;

  for (const button of $$("[data-curve]")) {
    button.ariaPressed = button.dataset.curve === curve;
    button.disabled = !scene.takes_curves && !FOR_ANY_COLUMNS.includes(button.dataset.curve);
  }
  $("[data-curve=linear]").disabled = Boolean(scene.has_words);
  $("[data-curve=binomial]").hidden = !scene.is_yes_no;
  more.disabled = !scene.takes_curves;
  more.value = [...more.options].some((option) => option.value === curve) ? curve : "";
  more.classList.toggle("chosen", more.value !== "");
  $("#log-fit-switch").hidden = !CURVES[curve]?.hasLogFit || state.calculator;
  $("#log-fit").checked = state.log_fit;
}

function chooseCurve(curve) {
  const follows_formula = state.follows_formula || state.curve === "formula";
  // The S curve is a line in the binomial family. No other curve has a family.
  const choice = curve === "binomial" ? { curve: "linear", family: curve } : { curve, family: "" };
  if (curve !== "formula") return edit({ ...choice, follows_formula, formula_curve: "" });
  edit({ curve, formula: state.formula || scene.picked_model || "y ~ x" });
  formula.focus();
}

const drawIfNew = whenChanged(draw);

export function showChoices(latest) {
  scene = { ...scene, ...latest };
  drawIfNew(scene.takes_curves, scene.suggestions, scene.family, scene.is_yes_no, scene.has_words);
}

export function startChooser() {
  const others = Object.entries(CURVES).filter(([name]) => !$(`[data-curve="${name}"]`));
  more.append(element("option", { value: "", hidden: "" }, "More"));
  const named = element("optgroup", { label: "Named curves" });
  for (const [value, { title, isNamed }] of others) {
    (isNamed ? named : more).append(element("option", { value }, title));
  }
  more.append(named);
  more.onchange = () => chooseCurve(more.value);
  for (const button of $$("[data-curve]")) button.onclick = () => chooseCurve(button.dataset.curve);
  $("#response").onchange = ({ target }) => pickColumn(state.response, Number(target.value));
  $("#add-predictor").onclick = () => {
    pick({ predictors: [...state.predictors, unusedColumn()] });
    $("#predictors").lastChild.focus();
  };
  $("#log-fit").onchange = ({ target }) => edit({ log_fit: target.checked });

  for (const button of $$(".suggestion")) {
    button.onclick = () => edit({ formula: button.textContent });
  }

  let pause;
  const submit = () => {
    clearTimeout(pause);
    if (formula.value !== state.formula) edit({ formula: formula.value }, "formula");
  };
  formula.onchange = submit;
  window.addEventListener("beforeunload", submit);
  formula.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(submit, TYPING_PAUSE_MS);
  };
  watch(["names", "response", "predictors", "curve", "log_fit", "formula", "calculator"], draw);
}
