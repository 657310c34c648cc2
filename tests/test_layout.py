"""Imports go one way, runners name no statistic, and the reference shows the real signatures."""

import ast
import importlib.util
import inspect
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import efp

PACKAGE = Path(efp.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
# A part imports only from the rows above its own.
ROWS = [
    "_core _version _typing _optional _launcher _locks _display",
    "_config _operation _shapes _ranks",
    "_operands",
    "_totals",
    "_plan",
    "_run",
    "_stats",
    "_collectives",
    "_budget",
    "explore numba xarray __init__",
    "__main__",
]
ROW_OF = {part: number for number, row in enumerate(ROWS) for part in row.split()}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def imports_of(path):
    """The modules of efp that a file imports, each with whether it does so inside a function."""
    tree, package = ast.parse(path.read_text()), name_of(path).rpartition(".")[0]
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    inner = {node for function in functions for node in ast.walk(function)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for name in [base] if node.module else [f"{base}.{x.name}" for x in node.names]:
                yield name, node in inner


@pytest.mark.parametrize("path", MODULES, ids=name_of)
def test_imports_go_one_way(path):
    part = name_of(path).split(".")[1]
    for name, is_late in imports_of(path):
        other = name.split(".")[1]
        assert other == part or ROW_OF[other] < ROW_OF[part], name
        assert not is_late or name in (
            "efp._run.dask",
            "efp._run.dask_scans",
            "efp._operands.labels",
        ), name


def test_no_circle_within_a_part():
    graph = {
        name_of(path).removesuffix(".__init__"): {name for name, _ in imports_of(path)}
        for path in MODULES
    }
    assert len(list(TopologicalSorter(graph).static_order())) >= len(MODULES)


def test_few_modules_at_the_top():
    assert len([*PACKAGE.glob("*.py"), *PACKAGE.glob("*.pyi")]) <= 14


def test_only_one_place_asks_whether_there_is_a_communicator():
    asking = [x.name for x in MODULES if re.search(r"\bcomm is (not )?None", x.read_text())]
    assert asking == ["_ranks.py"]


def short_signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([x.replace(annotation=x.empty) for x in parameters]))


def test_the_reference_shows_every_signature():
    text = (Path(__file__).parents[1] / "docs" / "reference.rst").read_text()
    for name in efp.__all__:
        if inspect.isfunction(function := getattr(efp, name)):
            assert f".. autofunction:: {name}{short_signature(function)}\n" in text
