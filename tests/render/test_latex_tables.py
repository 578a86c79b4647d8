"""Tables in LaTeX fit the page and set their numbers as numbers; text keeps brackets whole."""

import re
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest
from render.every_result import results

import goodfit as gf
from goodfit.render import document as doc
from goodfit.render.dispatch import render_document
from goodfit.render.formats import latex_text
from goodfit.render.tables import frame_text

LONG = "concentration_of_dissolved_organic_carbon_in_the_upper_layer (mg per litre)"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2.007e+02", "$200.7$"),
        ("-6.412e-02", "$-0.06412$"),
        ("0.000e+00", "$0$"),
        ("2.007e+05", r"$2.007{\times}10^{5}$"),
        ("< 2e-16", r"${<}2{\times}10^{-16}$"),
        ("1,200", "$1{,}200$"),
        ("-1.25**", "$-1.25^{**}$"),
        ("[-Inf, 3.0e-09]", r"$[-\infty, 3.0{\times}10^{-9}]$"),
    ],
)
def test_a_number_is_set_as_maths(cell, expected):
    assert expected in render_document([doc.DocumentTable([doc.TableColumn("v", [cell])])], "latex")


def test_a_name_that_looks_like_a_number_stays_text():
    table = doc.DocumentTable([doc.TableColumn("1e+02", ["2e+02"], align="left")])
    assert {"1e+02", "2e+02"} <= set(render_document([table], "latex").split())
    assert latex_text.prose("p: 1e-10, x1e-10") == r"p: $1{\times}10^{-10}$, x1e-10"


def wide_frame():
    values = np.random.default_rng(0).normal(size=(14, 90))
    return pl.DataFrame({f"x{at}": values[at] * 30.0 ** (at - 6) for at in range(14)})


def test_a_table_that_is_cut_up_keeps_every_cell_once():
    frame = pl.DataFrame(np.arange(10_000.5, 11_800).reshape(90, 20))
    found = re.findall(r"\$(\d+)\.5\$", "".join(frame_text(frame, "latex")))
    assert sorted(map(int, found)) == list(range(10_000, 11_800))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("size", [10, 11, 12])
def test_every_table_fits_the_page(tmp_path, size):
    frame = wide_frame()
    fits = [gf.fit(f"x7 ~ x{at} + x{at + 1}", frame) for at in (0, 1, 2, 3, 4, 8, 9, 10, 11, 12)]
    records = [*results(LONG, tmp_path / "t.csv").values(), gf.compare(*fits)]
    records += [gf.compare(*fits, limits=limits, paper=True) for limits in (False, True)]
    pattern = re.compile(
        r"\\noindent\{[^\n]*\\begin\{tabular\}.*?\\end\{tabular\}\}\\par", re.DOTALL
    )
    tables = [table for record in records for table in pattern.findall(record.to_latex())]
    assert len(tables) > len(records)
    body = "\n".join([*tables, *frame_text(frame, "latex")])
    source = rf"\documentclass[{size}pt]{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "a.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and not re.findall("Overfull.*", done.stdout), done.stdout[-1500:]


@pytest.mark.parametrize("block", [doc.Maths, doc.Paragraph, lambda text: doc.Notes([text], "")])
def test_text_breaks_an_equation_outside_its_brackets(block):
    equation = "y = " + " + ".join(f"1.23456*(x{at} - 1995.5)^2" for at in range(9))
    lines = render_document([block(equation)], "text").splitlines()
    assert len(lines) > 2 and all(line.count("(") == line.count(")") for line in lines)
    assert " ".join(map(str.strip, lines)).removeprefix("- ") == equation


def test_only_a_bracket_longer_than_a_line_is_broken():
    inside = " + ".join(f"1.23456*(x{at} - 1995.5)" for at in range(12))
    lines = render_document([doc.Maths(f"y = exp({inside})")], "text").splitlines()
    assert all(len(line) <= 80 and line.endswith(")") for line in lines)
