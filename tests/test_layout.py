"""Imports go one way, runners name no statistic, and the reference shows the real signatures."""

import ast
import importlib.util
import inspect
import pkgutil
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import efp

PACKAGE = Path(efp.__file__).parent
REFERENCE = (Path(__file__).parents[1] / "docs" / "reference.rst").read_text()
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
            "efp.explore._ticks",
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
    return str(
        inspect.Signature([x.replace(annotation=x.empty) for x in parameters if x.name != "self"])
    )


def test_the_reference_shows_every_signature():
    for name in efp.__all__:
        if inspect.isfunction(function := getattr(efp, name)):
            assert f".. autofunction:: {name}{short_signature(function)}\n" in REFERENCE
    for name, entry in re.findall(r"autoclass:: ([\w.]+).*\n\n((?:   .*\n)+)", REFERENCE):
        kind = pkgutil.resolve_name(name if "." in name else f"efp.{name}")
        methods = {x: getattr(kind, x) for x in dir(kind) if not x.startswith("_")}
        shown = dict(re.findall(r"automethod:: (\w+)(.*)", entry))
        assert shown == {
            x: short_signature(method)
            for x, method in methods.items()
            if callable(method) and method.__doc__ and method.__module__.startswith("efp")
        }


def test_the_table_of_options_is_true():
    lines = REFERENCE.split("Which function takes which options")[1].split("\n\n")[1].splitlines()
    starts = [column.start() for column in re.finditer("=+", lines[0])][1:]
    options, listed = lines[1].split()[1:], set()
    for line in lines[3:-1]:
        marked = {x for x, start in zip(options, starts, strict=True) if line[start:][:3] == "yes"}
        for name in re.findall("``(\\w+)``", line):
            listed.add(name)
            assert marked == set(options) & set(inspect.signature(getattr(efp, name)).parameters)
    functions = [x for x in map(vars(efp).get, efp.__all__) if inspect.isfunction(x)]
    assert listed == {x.__name__ for x in functions if "_stats" in Path(inspect.getfile(x)).parts}
