"""Updates from several threads all count, and readers see a whole state."""

import os
import pickle
import subprocess
import sys
import sysconfig
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import efp


@pytest.fixture(autouse=True)
def _switch_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)


def together(times, *steps):
    def repeat(step):
        for _ in range(times):
            step()

    with ThreadPoolExecutor(len(steps)) as pool:
        list(pool.map(repeat, steps))


@pytest.mark.parametrize(("size", "times"), [(2, 2000), (30_000, 40)])
def test_every_kind_of_update_counts(size, times):
    sums, moments, ones = efp.Accumulator(size), efp.Moments(size), np.ones(size)

    def add_to_all():
        nonlocal sums
        sums += 1
        sums.add(ones, ())
        moments.add(ones, ())

    def add_to_parts():
        sums[0] += 8
        sums[1:] -= 4
        moments[:] += efp.moments([3.0])

    together(times, add_to_all, add_to_all, add_to_parts, add_to_parts)
    assert sums.value().tolist() == [20 * times] + [-4 * times] * (size - 1)
    assert set(moments.weight) == {4 * times}
    assert set(moments.mean()) == {2}


def test_a_part_that_is_written_back_later_overwrites():
    sums = efp.Accumulator(2)
    part = sums[0]
    part += 1
    sums += 10
    sums[0] = part
    assert sums.value().tolist() == [1, 10]


def test_a_budget_loses_nothing_between_reports():
    budget = efp.Budget(["mass"])
    budget.measure("mass", 0.0)
    budget.report()

    def contribute():
        budget.measure("mass", 1.0)
        budget.source("mass", 2.0)

    def report():
        budget.measure("mass", 0.0)
        budget.report()

    together(1000, contribute, contribute, report)
    report()
    assert sum(report["mass"].total for report in budget.history) == 2000
    assert budget.history[-1]["mass"].sources == 4000


def test_readers_see_a_whole_state():
    sums, step = efp.Accumulator(20_000), np.tile([1, np.inf], 10_000)

    def write():
        sums.add(step, ())
        sums[:] += step

    def read():
        copy = pickle.loads(pickle.dumps(sums))
        assert set(copy.poison.posinf[1::2]) == set(copy.value()[::2])
        assert len(set(sums.value()[::2])) == len(set(sums.poison.posinf[1::2])) == 1

    together(20, write, read)


def test_readers_are_safe_while_a_writer_moves_the_digits():
    """Each write finds its totals shared or too narrow, so it frees what a reader might hold."""
    values = [efp.accumulate(np.full(3, 2.0**exponent), ()) for exponent in range(-1000, 1000, 40)]
    allowed = {x.to_bytes() for x in values}
    latest = [values[0].copy()]

    def write():
        sums = latest[0] = values[0].copy()
        for x in values:
            sums[:] = x

    def read():
        for _ in range(5):
            sums = latest[0]
            assert {
                x.to_bytes() for x in (sums, sums.copy(), sums[:], sums.real, sums + 0)
            } <= allowed
            assert len(set(sums.value())) == 1
            assert (sums == values[0]).sum() in (0, 3)
            assert sys.getsizeof(sums) > 0

    together(300, write, write, read, read)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this build has a GIL")
def test_the_import_leaves_the_gil_off():
    script = "import efp, sys; sys.exit(sys._is_gil_enabled())"
    subprocess.run([sys.executable, "-P", "-c", script], check=True, timeout=120)


@pytest.mark.parametrize("action", ["reads", "writes"])
def test_a_child_of_fork_can_update(action):
    sums, budget, stop = efp.Accumulator(100_000) + 1, efp.Budget(["mass"]), threading.Event()

    def keep_busy():
        while not stop.is_set():
            sums.value() if action == "reads" else (sums.add(1.0), budget.source("mass", 1.0))

    thread = threading.Thread(target=keep_busy)
    thread.start()
    try:
        for _ in range(8):
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()
            if child == 0:
                status = 1
                try:
                    threading.Timer(30, os._exit, [2]).start()
                    sums[0] += 1
                    budget.measure("mass", 1.0)
                    values = sums.value()
                    status = int({values[0] - 1} != set(values[1:]))
                finally:
                    os._exit(status)
            assert os.waitpid(child, 0)[1] == 0
    finally:
        stop.set()
        thread.join()
