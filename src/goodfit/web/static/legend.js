// What surrounds the plot: its legend, the choice of what to measure from, and the hint.

import { CURVES } from "./curves.js";
import { $, $$, assign, element, say } from "./dom.js";
import { hasOwnLine, hasSquares, isCloud, isMovable, measure, plot, wantsSquares } from "./plot.js";
import { change, edit, reframed, state, watch } from "./state.js";

function entry(kind, label, r2) {
  const score = r2 === undefined ? [] : [element("strong", {}, `R² = ${r2}`)];
  return element("li", { class: kind }, element("span", {}, label), ...score);
}

function hint() {
  const { picture } = plot.scene;
  const count = (number) => number.toLocaleString("en");
  if (!state.rows.length) return "Click or tap the plot to add points.";
  if (["x", "y"].some((name) => state[`log${name}`] && !picture[`${name}_axis`].is_log)) {
    return "A log axis needs numbers of 0 or more, plotted against a column.";
  }
  if (picture.count > picture.rows.length) {
    return `${count(picture.rows.length)} points are drawn. The fit uses all ${count(picture.count)}.`;
  }
  if (measure() === "own")
    return "Drag your line, or its ends. Can you match the fit? Can you get below zero?";
  if (picture.x_axis.column === null)
    return "The nearer the points are to the diagonal, the better the fit.";
  if (isCloud()) return "There are too many points to drag. Edit them in the table.";
  if (!isMovable()) return "Edit these points in the table.";
  if ($("#points :focus-visible")) {
    return "Arrows move the point, and Enter leaves it out. Page Up and Page Down choose another.";
  }
  return matchMedia("(pointer: coarse)").matches
    ? "Drag a point. Tap to add one."
    : "Drag a point. Click to add one, and double-click to remove one.";
}

/** One's own line starts level, at the mean, with its ends well inside the view. */
function startOwnLine() {
  const { start, end } = plot.scales.x;
  const ends = [0.22, 0.78].flatMap((share) => {
    const x = plot.scales.x.value(start + share * (end - start));
    return [x, plot.scales.y.inView(plot.scene.result.mean)];
  });
  change({ ownLine: ends });
}

export function showLegend() {
  if (!plot.scene) return;
  const { result, own_line, curve, family, picture, best } = plot.scene;
  const name = CURVES[curve]?.title ?? (family === "binomial" ? "S curve" : "Model");
  const entries = [];
  if (result) {
    entries.push(entry("from-curve", best ? `Best: ${best.title}` : name, result.r2));
    if (measure() === "mean") entries.push(entry("from-mean", "Mean", "0"));
    if (measure() === "own" && own_line) entries.push(entry("from-own", "My line", own_line.r2));
    entries.push(...picture.levels.map((level, at) => entry(`level group-${at}`, level)));
  }
  $("#legend").replaceChildren(...entries);
  say($("#best-note"), best?.note);
  for (const button of $$("[data-measure]")) {
    assign(button, { "aria-pressed": button.dataset.measure === measure() });
  }
  $("[data-measure=own]").disabled = !hasOwnLine();
  $("#show-squares").checked = wantsSquares();
  $("#show-squares").disabled = !hasSquares();
  for (const name of ["x", "y"]) {
    $(`#log${name}`).disabled = !picture[`${name}_axis`].can_be_log && !state[`log${name}`];
  }
  say($("#plot-hint"), hint());
}

export function placeOwnLine() {
  if (measure() !== "own" || plot.scene.framing !== state.framing || plot.isDragging) return;
  const isInView = (value, at) => {
    const scale = at % 2 ? plot.scales.y : plot.scales.x;
    return Math.abs(scale.inView(value) - value) < scale.unit(scale.inView(value));
  };
  if (!state.ownLine?.every(isInView)) startOwnLine();
}

export function startLegend() {
  for (const button of $$("[data-measure]")) {
    button.onclick = () => {
      edit({ measure: button.dataset.measure });
      placeOwnLine();
    };
  }
  $("#show-squares").onchange = ({ target }) => change({ squares: target.checked });
  for (const key of ["logx", "logy"]) {
    $(`#${key}`).onchange = ({ target }) => edit({ [key]: target.checked, ...reframed() });
    watch([key], () => ($(`#${key}`).checked = state[key]));
  }
  for (const type of ["focusin", "focusout"]) $("#points").addEventListener(type, showLegend);
}
