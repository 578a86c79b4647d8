// The answer: R², the equation, and the sums of squares that R² compares.

import { $, counted, element, say } from "./dom.js";
import { measure } from "./plot.js";

const PARTS = [
  /`(?:\\.|[^`\\])*`/u, // a name in backticks
  /"(?:\\.|[^"\\])*"/u, // a level
  /\^-?(?:[\d.]+e[-+]\d+|[\p{L}\d_.]+)(?![-+]\d|[\p{L}\d_.(^])/u, // a simple power
  / [-+] |[*-]/u,
];
const TYPESET = new RegExp(`(${PARTS.map((part) => part.source).join("|")})`, "u");

/** Each term is a block, so that a line breaks between terms where it can. */
function typeset(equation) {
  const terms = [element("span", { class: "term" })];
  let depth = 0;
  equation.split(TYPESET).forEach((part, at) => {
    const isPlain = at % 2 === 0;
    if (isPlain) depth += part.split("(").length - part.split(")").length;
    const startsTerm = !isPlain && part[0] === " " && depth === 0;
    if (startsTerm) terms.push(" ", element("span", { class: "term" }));
    terms.at(-1).append(...(isPlain ? [part] : styled(startsTerm ? part.trimStart() : part)));
  });
  return terms;
}

function styled(part) {
  if (part[0] === '"') return [part];
  if (part[0] === "`") return [element("var", {}, part.slice(1, -1).replace(/\\(.)/g, "$1"))];
  if (part[0] === "^") {
    // The sign is kept, unseen, for a copy of the text and for a screen reader.
    return [element("sup", {}, element("span", {}, "^"), part.slice(1).replaceAll("-", "−"))];
  }
  return part === "*" ? [element("wbr"), "·"] : [part.replace("-", "−")];
}

function bar(from, label, sum, longest) {
  const length = element("i");
  length.style.width = `${(100 * sum.value) / longest || 0}%`;
  const state = from === measure() ? "current" : "";
  const parts = [element("span", {}, label), element("b", {}, sum.text), length];
  return element("div", { class: `sum from-${from} ${state}` }, ...parts);
}

function showSums({ result, own_line }) {
  const own = measure() === "own" && own_line;
  const squares = result.is_weighted ? "Weighted squares" : "Squares";
  const sums = [
    ["mean", `${squares} from the mean`, result.ss_tot],
    ["curve", `${squares} from the curve`, result.ss_res],
    ...(own ? [["own", `${squares} from my line`, own.ss_res]] : []),
  ];
  const longest = Math.max(...sums.map(([, , sum]) => sum.value));
  const { ss_res, r2 } = own || result;
  const ratio = `R² = 1 − ${ss_res.text} ÷ ${result.ss_tot.text} = ${r2}`;
  const lines = [element("p", { class: own ? "from-own" : "" }, ratio)];
  if (own) {
    lines.push(element("p", { class: "from-own" }, ...typeset(own.equation)));
    if (own.is_negative) lines.push(element("p", {}, "Below zero: the mean does better."));
  }
  $("#sums").replaceChildren(...sums.map((sum) => bar(...sum, longest)), ...lines);
}

/** The limits come with the full verdict, once the fit is still. */
export function showParameters(rows) {
  const line = ([name, estimate, limits = "…"]) => {
    const cells = [estimate, limits].map((text) => element("td", {}, text));
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  };
  $("#parameters").hidden = !rows.length;
  $("#parameters tbody").replaceChildren(...rows.map(line));
}

export function showResult(scene) {
  const { result } = scene;
  $("#answer").hidden = !result;
  if (!result) return;
  say($("#r2"), result.r2);
  $("#equation").replaceChildren(...typeset(result.equation));
  say($("#r"), result.r);
  say($("#screen"), result.screen?.join("\n"));
  say($("#trend"), result.trend);
  showSums(scene);
  say($("#meaning"), result.meaning);
  const fact = ([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value));
  $("#facts").replaceChildren(...result.facts.map(fact));
  $("#notes").hidden = !result.notes.length;
  if (!result.converged) $("#notes").open = true;
  $("#notes summary").textContent = counted(result.notes.length, "note");
  $("#notes ul").replaceChildren(...result.notes.map((note) => element("li", {}, note)));
}
