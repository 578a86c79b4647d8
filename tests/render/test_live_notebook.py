"""What a notebook holds after a real Jupyter kernel has run it."""

from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from render.every_result import results

pytestmark = pytest.mark.slow

SETUP = f"""
import pathlib, sys
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from render.every_result import results
every = results("dose", pathlib.Path("t.csv"))
fit = every["fit"]
"""
FIGURES = [
    "fit.plot()",
    "fit.plot('diagnostics')",
    "every['ranking'].plot()",
    "every['score'].plot()",
    "every['subsets'].plot()",
    "every['means'].plot()",
]
# pyplot shows each of its figures at the end of a cell, and the cell's value is shown as well.
WITH_PYPLOT = "%matplotlib inline\nimport matplotlib.pyplot as plt"
OWN_AXES = "figure, axes = plt.subplots()\nfit.plot(ax=axes);"
KEPT = "figure = fit.plot()"


def run(sources, folder):
    """Each cell's outputs, by its source."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in [SETUP, *sources]])
    NotebookClient(notebook, timeout=120, kernel_name="python3").execute(cwd=str(folder))
    return {cell.source: cell.outputs for cell in notebook.cells}


def images(outputs):
    return ["image/png" in output.get("data", {}) for output in outputs]


def test_each_result_shows_once_as_html_beside_its_text(tmp_path):
    every = results("dose", tmp_path / "t.csv")
    shown = run([f"every[{name!r}]" for name in every], tmp_path)
    assert shown[SETUP] == []
    for name, result in every.items():
        (output,) = shown[f"every[{name!r}]"]
        assert output.data["text/plain"].split() == str(result).split(), name
        assert output.data["text/html"] == result.to_html(), name


def test_each_figure_shows_once(tmp_path):
    shown = run([*FIGURES, KEPT], tmp_path)
    assert [images(shown[source]) for source in FIGURES] == [[True]] * len(FIGURES)
    assert shown[KEPT] == []


def test_each_figure_shows_once_beside_pyplot(tmp_path):
    shown = run([WITH_PYPLOT, *FIGURES, OWN_AXES], tmp_path)
    assert [images(shown[source]) for source in FIGURES] == [[True]] * len(FIGURES)
    assert images(shown[OWN_AXES]) == [True]
