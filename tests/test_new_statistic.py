"""The manual's example of a new statistic runs on every route, with no edit to any."""

import importlib
import pickle
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from ranks import mpiexec

import efp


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
