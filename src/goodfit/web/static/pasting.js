// Paste. On a cell the text lands there, as in a spreadsheet. Elsewhere it is a new table.

import { $, counted, say } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { isOpening, readFile, readText } from "./importing.js";
import { MOST } from "./limits.js"; // written by the server
import { withNames } from "./renaming.js";
import { edit, namesUpTo, reframed, state, watch, withCells, withConventions } from "./state.js";
import { placeOf } from "./table.js";

// A spreadsheet puts quotes round a cell that holds a tab or a line break.
const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^\t\n]*))(\t|\n|$)/y;
const LETTER = /\p{L}/u;
const NUMBER = /^[-+−]?[\d.,]*\d(e[-+]?\d+)?%?$/i;
const THOUSANDS = /^[-+−]?\d{1,3}([ ,]\d{2,3})?[ ,]\d{3}([.,]\d+)?$/;
const offer = $("#paste-as-table");

function linesOf(pasted, html) {
  const text = pasted.replace(/\r\n?/g, "\n");
  const lines = [[]];
  CELL.lastIndex = 0;
  for (let end = null; end !== ""; ) {
    const [, quoted, bare, after] = CELL.exec(text);
    lines.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
    if ((end = after) === "\n") lines.push([]);
  }
  // Excel and LibreOffice end the last line. Google Sheets does not, so its last may be blank.
  const isCounted = html.match(/<tr[\s>]/gi)?.length === lines.length;
  return text.endsWith("\n") && !isCounted ? lines.slice(0, -1) : lines;
}

/** A list of numbers on one line, such as 1, 2, 3, becomes a column. 1,5 and 1 250 are no lists. */
function withListAsColumn(text) {
  const line = text.replace(/^[\s{[]+|[\s}\]]+$/g, "");
  const items = line.split(/[ ;]/.test(line) ? / *[,;] +| *;| +/ : /,/);
  const isList = items.length > (/[ ;]/.test(line) ? 1 : 2) && !THOUSANDS.test(line);
  return isList && items.every((item) => NUMBER.test(item)) ? items.join("\n") : text;
}

/**
 * The table grows to take the block. Pasted on the names, a first line of words is names, and its
 * columns replace the old ones whole.
 */
function land({ row, column }, lines) {
  const heading = row < 0 && LETTER.test(lines[0]) ? lines[0] : [];
  const [top, body] = [Math.max(row, 0), lines.slice(heading.length ? 1 : 0)];
  const end = column + lines.reduce((most, line) => Math.max(most, line.length), 0);
  const width = Math.max(state.names.length, end);
  const height = Math.max(state.rows.length, top + body.length);
  if (width * height > MOST.cells || width > MOST.columns) {
    const size = `${counted(height, "row")} and ${counted(width, "column")}`;
    const most = `${counted(MOST.cells, "cell")} in ${MOST.columns} columns`;
    return say($("#reading-error"), `The table would have ${size}. The page takes up to ${most}.`);
  }
  while (heading.length && body.length && body.length < height) body.push(heading.map(() => ""));
  const cells = body.flatMap((line, down) =>
    line.map((text, across) => [top + down, column + across, text]),
  );
  // A column that is wholly new is read afresh, and follows the table where it leaves a doubt.
  const isNew = (at) => body.length === height && at >= column && at < end;
  edit({
    ...withNames(state, namesUpTo(width).map((name, at) => heading[at - column] || name)),
    rows: withCells(cells, width),
    reading: withConventions((held, at) => (isNew(at) ? null : held)),
    ...reframed(),
  });
}

const isSame = (rows, others) => rows.length === others.length && String(rows) === String(others);

function onPaste(event) {
  if (isOpening()) return;
  const place = placeOf(event.target);
  if (!place && event.target.matches?.("input:not([type])")) return;
  const [plain, html] = ["plain", "html"].map((type) => event.clipboardData.getData(`text/${type}`));
  const isCells = /<table/i.test(html); // from a spreadsheet, where 1,5 is one cell
  const text = isCells || /[\t\r\n]/.test(plain.trim()) ? plain : withListAsColumn(plain);
  if (!(place ? text : text.trim())) return readFile(event.clipboardData.files[0]);
  if (place && !/[\t\r\n]/.test(text)) return; // part of one cell
  event.preventDefault();
  const asTable = (otherwise) => readText(text, isCells ? "tab" : "", otherwise);
  if (!place) return asTable();
  const lines = linesOf(text, html);
  const inPlace = () => {
    land(place, lines);
    offer.hidden = lines.length < 3;
    offer.onclick = () => asTable();
  };
  // A cleared table or an example has nothing to keep, so a whole table is read as a file is.
  const isCleared = !state.rows.length && String(state.names) === "x,y";
  const isExample = EXAMPLES.some(({ table }) => isSame(table.rows, state.rows));
  const isWhole = LETTER.test(lines[0]) ? place.row <= 0 : isExample && place.row < 0;
  if ((isCleared || isExample) && isWhole && !place.column && lines.length > 1) asTable(inPlace);
  else inPlace();
}

export function startPasting() {
  document.addEventListener("paste", onPaste);
  watch(["framing"], () => (offer.hidden = true));
}
