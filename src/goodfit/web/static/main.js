// Joins the parts: each change to the table or the model asks for a new scene, which is shown.

import { showChoices, startChooser } from "./chooser.js";
import { $, say } from "./dom.js";
import { select, startDragging } from "./dragging.js";
import { EXAMPLES } from "./examples.js";
import { showReading, startImporting } from "./importing.js";
import { placeOwnLine, showLegend, startLegend } from "./legend.js";
import { startMenus } from "./menus.js";
import { startOptions } from "./options.js";
import { showPanel, startPanels } from "./panels.js";
import { startPasting } from "./pasting.js";
import { drawPlot, plot, showPicture } from "./plot.js";
import { showResult } from "./result.js";
import { Channel, post } from "./server.js";
import { MODEL, change, currentModel, isCurrent, question, state, watch } from "./state.js";
import { saveOnLeaving, stored } from "./storage.js";
import { isTyping, markFault, startTable } from "./table.js";
import { showVerdict } from "./verdict.js";

const channel = new Channel($("main"));
let latest = null;

async function fetchScene(signal) {
  const { framing } = state;
  const [model, { removals }] = [currentModel(), plot];
  const span = plot.scene?.framing === framing ? plot.view.x : null;
  const own_line = state.measure === "own" ? state.ownLine : null;
  const scene = await post("fit", question({ span, own_line }), signal);
  return { ...scene, framing, model, removals };
}

/** An error is shown by what caused it: the table, the formula, or the choice of curve. */
function showError({ error, suggestions, bad_columns }) {
  // A reply with nothing but an error is the server's own refusal.
  const isInFormula = state.curve === "formula" && suggestions;
  const place = error?.row ? "#data-error" : isInFormula ? "#formula-error" : null;
  for (const id of ["#data-error", "#formula-error"]) say($(id), id === place && error?.message);
  const pointer = `There is no fit until the ${error?.row ? "table" : "formula"} is corrected.`;
  say($("#fit-error"), error && (place ? pointer : error.message));
  say($("#page-error"), "");
  $("#fit-error").className = place || state.rows.length < 2 ? "notice" : "error";
  $("#formula").ariaInvalid = Boolean(error) && place === "#formula-error";
  markFault(error?.row ? error.row - 1 : null, bad_columns);
}

/** Holds what the server has worked out. A cell that is half typed decides nothing. */
function holdFindings() {
  if (!latest?.picked || !isCurrent(latest.model) || isTyping() || plot.isDragging) return;
  const { reading = state.reading, picked } = latest;
  const found = { reading, ...picked, follows_formula: false };
  const isNew = ([key, value]) => JSON.stringify(value) !== JSON.stringify(state[key]);
  const news = Object.entries(found).filter(isNew);
  if (news.length) change(Object.fromEntries(news));
}

function showScene(scene) {
  if (scene.removals !== plot.removals) return; // its rows have since moved up
  latest = scene;
  if (scene.model.rows === state.rows && !plot.isDragging) plot.held = null;
  showChoices(scene);
  showReading(scene);
  showError(scene);
  showPicture(scene);
  showLegend();
  showResult(scene);
  showVerdict(scene);
  showPanel(scene);
  placeOwnLine();
  holdFindings();
}

function redraw() {
  drawPlot();
  showLegend();
  if (latest) showResult(latest);
}

// First, so that the server works while the page draws.
watch([...MODEL, "ownLine", "measure", "framing"], () => channel.ask(fetchScene, showScene));
for (const start of [startTable, startImporting, startChooser, startDragging, startLegend]) start();
startOptions();
startPasting();
startPanels();
startMenus();
saveOnLeaving();
$("#sheet").addEventListener("focusout", holdFindings);
watch(["framing"], () => {
  plot.held = null;
  select(null);
});
watch(["measure", "squares", "ownLine", "exclude"], redraw);
change({ ...state, ...((await stored()) ?? EXAMPLES[0].table) });
