// Examples, downloads, Undo and Redo, and light or dark.

import { $, $$, element } from "./dom.js";
import { download } from "./downloads.js";
import { EXAMPLES } from "./examples.js";
import { WORK, canRedo, canUndo, change, redo, replaceTable, state, undo, watch } from "./state.js";
import { placeOf } from "./table.js";

function closeMenus(event) {
  for (const menu of $$(".menu[open]")) {
    const summary = menu.querySelector("summary");
    if (event.type === "click" && summary.contains(event.target)) continue;
    if (menu.contains(document.activeElement)) summary.focus();
    menu.open = false;
  }
}

function onHistoryKey(event) {
  const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key?.toLowerCase()];
  // Other text boxes have the browser's own Undo.
  const isInBox = !placeOf(event.target) && event.target.matches("input:not([type])");
  if (!action || !(event.ctrlKey || event.metaKey) || event.altKey || isInBox) return;
  event.preventDefault();
  action();
}

export function startMenus() {
  for (const { title, about, table } of EXAMPLES) {
    const button = element("button", {}, `${title} `, element("small", {}, about));
    button.onclick = () => replaceTable(table);
    $("#examples div").append(button);
  }
  for (const button of $$("[data-download]"))
    button.onclick = () => download(button.dataset.download);
  document.addEventListener("click", closeMenus);
  document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(event));

  $("#undo").onclick = undo;
  $("#redo").onclick = redo;
  document.addEventListener("keydown", onHistoryKey);
  watch(WORK, () => {
    $("#undo").disabled = !canUndo();
    $("#redo").disabled = !canRedo();
  });

  $("#theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    // As after an edit, a new tab starts from this one.
    change({ theme: state.theme ? null : system === "dark" ? "light" : "dark" }, true);
  };
  watch(["theme"], () => (document.documentElement.style.colorScheme = state.theme ?? ""));
}
