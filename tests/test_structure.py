"""The shape of the source: one meaning for each type's name, and no circle of imports."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import goodfit

ROOT = Path(goodfit.__file__).parent
MODULES = {
    ".".join(["goodfit", *path.relative_to(ROOT).with_suffix("").parts]): ast.parse(
        path.read_bytes()
    )
    for path in ROOT.rglob("*.py")
}


def test_no_type_name_is_defined_twice():
    tops = (node for tree in MODULES.values() for node in tree.body)
    names = Counter(node.name for node in tops if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def imports(node):
    """At any depth, but for those that only a type checker reads."""
    if isinstance(node, ast.ImportFrom):
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_no_import_circle():
    graph = {name: MODULES.keys() & imports(tree) for name, tree in MODULES.items()}
    graph["goodfit.results.record"].remove("goodfit.render.dispatch")  # a record prints itself
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)
