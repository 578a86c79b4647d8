// Joins the parts: each change to the table or the model asks for a new scene, which is shown.

import { showChoices, startChooser } from "./chooser.js";
import { $, say } from "./dom.js";
import { select, startDragging } from "./dragging.js";
import { EXAMPLES } from "./examples.js";
import { startImporting } from "./importing.js";
import { placeOwnLine, showLegend, startLegend } from "./legend.js";
import { startMenus } from "./menus.js";
import { showPanel, startPanels } from "./panels.js";
import { drawPlot, plot, showPicture } from "./plot.js";
import { showResult } from "./result.js";
import { Channel, post } from "./server.js";
import { MODEL, change, currentModel, question, state, watch } from "./state.js";
import { saveOnLeaving, stored } from "./storage.js";
import { mark, startTable } from "./table.js";
import { showVerdict } from "./verdict.js";

const channel = new Channel($("main"));
let latest = null;

async function fetchScene(signal) {
  const { framing, rows } = state;
  const model = currentModel();
  const span = plot.scene?.framing === framing ? plot.view.x : null;
  const own_line = state.measure === "own" ? state.ownLine : null;
  const scene = await post("fit", question({ span, own_line }), signal);
  return { ...scene, framing, rows, model };
}

/** An error is shown by what caused it: the table, the formula, or the choice of curve. */
function showError({ error, suggestions }) {
  // A reply with nothing but an error is the server's own refusal.
  const isInFormula = state.curve === "formula" && suggestions;
  const place = error?.row ? "#data-error" : isInFormula ? "#formula-error" : null;
  for (const id of ["#data-error", "#formula-error"]) say($(id), id === place && error?.message);
  const pointer = `There is no fit until the ${error?.row ? "table" : "formula"} is corrected.`;
  say($("#fit-error"), error && (place ? pointer : error.message));
  say($("#page-error"), "");
  $("#fit-error").className = place || state.rows.length < 2 ? "notice" : "error";
  $("#formula").ariaInvalid = Boolean(error) && place === "#formula-error";
  mark("faulty", error?.row ? error.row - 1 : null);
}

function showScene(scene) {
  latest = scene;
  if (scene.rows === state.rows && !plot.isDragging) plot.held = null;
  showChoices(scene);
  showError(scene);
  showPicture(scene);
  showLegend();
  showResult(scene);
  showVerdict(scene);
  showPanel(scene);
  placeOwnLine();
}

function redraw() {
  drawPlot();
  showLegend();
  if (latest) showResult(latest);
}

// First, so that the server works while the page draws.
watch([...MODEL, "ownLine", "measure"], () => channel.ask(fetchScene, showScene));
for (const start of [startTable, startImporting, startChooser, startDragging, startLegend]) start();
startPanels();
startMenus();
saveOnLeaving();
watch(["framing"], () => {
  plot.held = null;
  select(null);
});
watch(["measure", "squares", "ownLine"], redraw);
change({ ...state, ...((await stored()) ?? EXAMPLES[0].table) });
