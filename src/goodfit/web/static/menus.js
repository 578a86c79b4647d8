// The top of the page: examples, downloads, and light or dark.

import { $, $$, element } from "./dom.js";
import { download } from "./downloads.js";
import { EXAMPLES } from "./examples.js";
import { change, replaceTable, state, watch } from "./state.js";

function closeMenus(event) {
  for (const menu of $$(".menu[open]")) {
    const summary = menu.querySelector("summary");
    if (event.type === "click" && summary.contains(event.target)) continue;
    if (menu.contains(document.activeElement)) summary.focus();
    menu.open = false;
  }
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

  $("#theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    change({ theme: state.theme ? null : system === "dark" ? "light" : "dark" });
  };
  watch(["theme"], () => (document.documentElement.style.colorScheme = state.theme ?? ""));
}
