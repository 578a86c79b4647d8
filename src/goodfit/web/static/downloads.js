// Saves the report, a figure or the table.

import { $, element, say } from "./dom.js";
import { post } from "./server.js";
import { question } from "./state.js";

export async function download(name) {
  $("#downloads").classList.add("waiting");
  const { file, error } = await post("download", question({ topic: name }));
  $("#downloads").classList.remove("waiting");
  say($("#page-error"), error && `${name} could not be made. ${error.message}`);
  if (error) return;
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
