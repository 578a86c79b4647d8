"""What IPython, and so Jupyter, is given for each result."""

import pkgutil
from importlib import import_module
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter
from render.every_result import results

import goodfit.results
from goodfit.results.record import Record


@pytest.fixture(scope="module")
def every(tmp_path_factory):
    return results("dose", tmp_path_factory.mktemp("notebook") / "t.csv")


def test_every_kind_of_record_is_tried(every):
    for module in pkgutil.iter_modules(goodfit.results.__path__):
        import_module(f"goodfit.results.{module.name}")
    records = (k for k in Record.__subclasses__() if k.__module__.startswith("goodfit.results."))
    kinds = {"Fit", "Table", *(record.__name__ for record in records)}
    # Columns is what a Table shows.
    assert kinds - {"Columns"} == {type(result).__name__ for result in every.values()}


def test_each_result_is_well_formed_html_beside_its_text(every):
    for name, result in every.items():
        shown, _ = DisplayFormatter().format(result)
        assert shown["text/plain"].split() == str(result).split(), name
        markup = shown["text/html"].replace("<br>", "<br/>")
        _style, body = ElementTree.fromstring(f"<div>{markup}</div>")
        assert "dose" in "".join(body.itertext()), name
        assert body.find(".//table") is not None or body.find(".//ul") is not None, name


def test_a_figure_shows_without_pyplot(every):
    shown, metadata = DisplayFormatter().format(every["score"].plot())
    assert shown["image/png"].startswith(b"\x89PNG") and "text/html" not in shown
    assert metadata["image/png"]["width"] == 580
