"""A self-contained HTML fragment. It takes its colours from the page, light or dark."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from itertools import chain

from goodfit.render import document as doc
from goodfit.render.formats.cells import split_stars
from goodfit.render.formats.characters import visible

# The doubled class outweighs Jupyter's own rules for tables.
STYLESHEET = """\
.goodfit { line-height: 1.5; max-width: 56em; --rule: rgba(128, 128, 128, .55); }
.goodfit.goodfit > * { margin: .8em 0; }
.goodfit.goodfit h3 { font-size: 1.15em; font-weight: 600; }
.goodfit.goodfit h4 { font-size: 1em; font-weight: 600; }
.goodfit.goodfit p, .goodfit.goodfit li { text-align: left; overflow-wrap: anywhere; }
.goodfit.goodfit div > p, .goodfit.goodfit div > ul { margin: .2em 0; }
.goodfit .gf-table { overflow-x: auto; }
.goodfit.goodfit table { border-collapse: collapse; border: 0; margin: 0; width: auto;
  table-layout: auto; color: inherit; font-size: 1em; font-variant-numeric: tabular-nums;
  border-top: 1.5px solid var(--rule); border-bottom: 1.5px solid var(--rule); }
.goodfit.goodfit.goodfit tbody tr { background: none; }
.goodfit.goodfit.goodfit tbody tr:hover { background: rgba(128, 128, 128, .12); }
.goodfit.goodfit th, .goodfit.goodfit td { padding: .2em .7em; border: 0; text-align: right;
  white-space: nowrap; vertical-align: top; }
.goodfit.goodfit th { font-weight: 600; border-bottom: 1px solid var(--rule); }
.goodfit.goodfit .gf-left { text-align: left; }
.goodfit.goodfit .gf-total td { font-weight: 600; border-top: 1px solid var(--rule); }
.goodfit.goodfit .gf-center { text-align: center; padding: .2em 1.3em; }
.goodfit.goodfit .gf-ruled td { border-top: 1px solid var(--rule); }
.goodfit .gf-center sup { display: inline-block; width: 0; line-height: 0; }
.goodfit .gf-label { font-weight: 600; }
.goodfit .gf-small { font-size: .85em; opacity: .75; }
.goodfit.goodfit .gf-maths, .goodfit.goodfit pre { padding: .45em .8em; border-radius: 4px;
  background: rgba(128, 128, 128, .12); color: inherit; overflow-x: auto; }
.goodfit .gf-maths { font-size: 1.08em; }
.goodfit.goodfit ul { padding-left: 1.3em; }
.goodfit.goodfit .gf-findings { list-style: none; padding: 0; }
.goodfit .gf-findings li { display: flex; gap: .7em; align-items: baseline; margin: .3em 0; }
.goodfit .gf-status { flex: 0 0 4.4em; border-radius: 1em; text-align: center; font-size: .8em;
  font-weight: 600; text-transform: uppercase; background: rgba(128, 128, 128, .25); }
.goodfit .gf-pass { background: #007a5a; color: #fff; }
.goodfit .gf-unclear { background: #d6e4f5; color: #000; }
.goodfit .gf-warn { background: #f0b429; color: #000; }
.goodfit .gf-fail { background: #c2410c; color: #fff; }
"""
# The last two classes stop MathJax from typesetting a column called $x_1$.
OPENING = '<div class="goodfit tex2jax_ignore mathjax_ignore">'


def render(document: doc.Document) -> str:
    return f"<style>\n{STYLESHEET}</style>\n{body(document)}"


def body(document: doc.Document) -> str:
    """The markup alone, for a page that holds STYLESHEET once."""
    return "\n".join([OPENING, *map(_block, document), "</div>"])


def escape(text: str, keep: str = "") -> str:
    return html.escape(visible(text, keep))


def table_lines(parts: Iterable[doc.DocumentTable]) -> Iterator[str]:
    rest = iter(parts)
    first = next(rest)
    classes = [f"gf-{c.align}" if c.align in ("left", "center") else "" for c in first.shown]
    yield f'<div class="gf-table">{_tag("p", first.caption.rstrip(":"), "gf-label")}<table>'
    if any(column.header.strip() for column in first.shown):
        headers = (
            "<br>".join(map(escape, filter(None, [column.header.strip(), column.subheader])))
            for column in first.shown
        )
        yield f"<thead><tr>{_cells('th', headers, classes)}</tr></thead>"
    yield "<tbody>"
    for part in chain([first], rest):
        rows = part.shown_rows
        for index, row in enumerate(rows):
            opening = '<tr class="gf-total">' if index >= len(rows) - part.totals else "<tr>"
            opening = '<tr class="gf-ruled">' if index in part.rules else opening
            yield f"{opening}{_cells('td', map(_cell, row, classes), classes)}</tr>"
    footer = "".join(_tag("p", line, "gf-small") for line in first.footer)
    yield f"</tbody></table>{footer}</div>"


def _block(block: doc.Element) -> str:
    match block:
        case doc.Heading(text, level):
            return _tag(f"h{level + 2}", text)
        case doc.Paragraph(text):
            return _tag("p", text)
        case doc.Lines(lines):
            return "<p>" + "<br>".join(escape(line, keep="\t") for line in lines) + "</p>"
        case doc.Verbatim(text):
            return "<pre>" + escape(text, keep="\n\t") + "</pre>"
        case doc.Maths(text, _, label, meaning):
            formula = _tag("p", label, "gf-label") + _tag("p", text, "gf-maths")
            return f"<div>{formula}{_tag('p', meaning)}</div>"
        case doc.Notes(items, title):
            listing = "".join(_tag("li", item) for item in items)
            return f"<div>{_tag('p', title, 'gf-label')}<ul>{listing}</ul></div>" if items else ""
        case doc.Findings(findings):
            return f'<ul class="gf-findings">{"".join(map(_finding, findings))}</ul>'
        case doc.DocumentTable():
            return "\n".join(table_lines([block]))


def _finding(finding: doc.Finding) -> str:
    marker = _tag("span", doc.STATUS_WORDS[finding.status], f"gf-status gf-{finding.status}")
    said = ": ".join(filter(None, [_tag("strong", finding.label), escape(finding.text)]))
    return f"<li>{marker}<span>{said}</span></li>"


def _cell(text: str, classes: str) -> str:
    number, stars = split_stars(text) if classes == "gf-center" else (text, "")
    return escape(number) + _tag("sup", stars)


def _cells(name: str, cells: Iterable[str], classes: Iterable[str]) -> str:
    return "".join(_element(name, *pair) for pair in zip(cells, classes, strict=True))


def _tag(name: str, text: str, classes: str = "") -> str:
    """An element, or nothing where there is no text."""
    return text and _element(name, escape(text), classes)


def _element(name: str, markup: str, classes: str) -> str:
    attribute = f' class="{classes}"' if classes else ""
    return f"<{name}{attribute}>{markup}</{name}>"
