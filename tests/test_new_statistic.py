"""A new statistic runs on every route with no edit to any: the manual's example, and a row."""

import importlib
import pickle
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from oracle import assert_same_bits
from ranks import mpiexec

import efp
from efp._operands.inputs import read
from efp._operands.output import make_rounding
from efp._operation import Operation
from efp._ranks import ranks_of
from efp._run import run_windows
from efp._stats.window_plan import Windows


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Its module, as if it were a file in ``efp/_stats``."""
    page = (Path(__file__).parents[1] / "docs" / "architecture.rst").read_text()
    block = page.split(".. code-block:: python\n")[1].split("\n\nThen ")[0]
    (tmp_path / "squares.py").write_text(textwrap.dedent(block))
    monkeypatch.setattr(efp._stats, "__path__", [*efp._stats.__path__, str(tmp_path)])
    yield importlib.import_module("efp._stats.squares")
    del sys.modules["efp._stats.squares"]


def test_in_memory_and_on_dask(example):
    da = pytest.importorskip("dask.array")
    a = np.ma.array([[3e200, 1.0], [-3e200, 7.0], [np.nan, 5.0]], mask=[[0, 0], [0, 0], [1, 0]])
    assert example.sum_of_squares(a[:, 1]) == 75
    lazy = example.sum_of_squares(da.from_array(a, 1, asarray=False), 0)
    assert pickle.loads(pickle.dumps(lazy)).compute().tolist() == [np.inf, 75]


def test_mpi_across_ranks(example):
    script = f"""if True:
        import efp._stats
        from mpi4py import MPI
        efp._stats.__path__.append({str(Path(example.__file__).parent)!r})
        from efp._stats.squares import sum_of_squares
        assert MPI.COMM_WORLD.size == 2
        assert sum_of_squares([3.0 + MPI.COMM_WORLD.rank], comm=MPI.COMM_WORLD) == 25
    """
    mpiexec(2, "-m", "mpi4py", "-c", script)


def test_windows_follow_from_a_row_that_has_no_moving_function():
    a = np.ldexp(np.random.default_rng(0).standard_normal(12), [0] * 8 + [700, 0, -700, 0])
    with ranks_of(None) as ranks:
        plan = Windows(Operation.KURTOSIS, (0,), (3, 0), False, make_rounding(a.dtype), True)
        found = run_windows(plan, read(a), ranks)
    assert_same_bits(found, [efp.kurtosis(a[max(end - 4, 0) : end]) for end in range(1, 13)])
