"""Each optional loop has a case that takes it, and switching it off changes no bit."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from differential import routes

from efp import _core

CASES = runpy.run_path(Path(__file__).parents[1] / "benchmarks" / "loops.py")["CASES"]
OPTIONAL = [name for name, is_optional, _ in _core.counted_loops() if is_optional]


@pytest.fixture(autouse=True)
def _restore_switches():
    yield
    _core.set_switches((), False)


def run_without(names, call):
    _core.set_switches(names, True)
    result = np.asarray(call()).tobytes()
    return result, {name: count for name, _, count in _core.counted_loops()}


def test_every_optional_loop_has_a_case():
    assert {name for name, _, _ in CASES} == set(OPTIONAL)


@pytest.mark.parametrize(("name", "make"), [(name, make) for name, _, make in CASES])
def test_a_case_takes_its_loop_unless_that_is_off(name, make):
    call = make()
    (on, taken), (off, skipped) = run_without((), call), run_without((name,), call)
    assert (taken[name] > 0, skipped[name]) == (True, 0)
    assert on == off


def test_random_calls_with_no_optional_loop():
    _core.set_switches(OPTIONAL, True)
    for counts in routes.run(range(30_000, 30_600), routes.LOCAL).values():
        assert counts[routes.CHECKED] == 600
    assert not any(count for name, _, count in _core.counted_loops() if name in OPTIONAL)
