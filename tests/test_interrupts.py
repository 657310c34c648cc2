"""Ctrl-C stops a long call, and leaves what it was writing untouched or complete."""

import _thread
import functools
import itertools
import operator
import signal
import threading
import time

import numpy as np
import pytest
from interrupting import Fault
from oracle import assert_same_bits

import efp
from efp import _config, _core


@pytest.fixture
def alarm():
    """Makes the timer's signal act as Ctrl-C."""
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, usual)


@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_ends_a_long_call(threads, monkeypatch):
    """The other thread only runs if the GIL is released."""
    monkeypatch.setenv("EFP_NUM_THREADS", threads)
    total, out = efp.accumulate([1.0]), np.zeros(2**18)
    tiny = np.broadcast_to(np.linspace(1e-200, 2e-200, 240)[:, None, None], (240, 1, 2**24))[:, 0]

    def press_ctrl_c():
        calling.wait()  # or on a busy machine the signal could come before the call
        time.sleep(0.1)
        signal.raise_signal(signal.SIGINT)

    def interrupted(call):
        calling.set()
        call()

    for call in [
        lambda: total.add(np.broadcast_to(0.1, 2**39)),
        lambda: efp.sum(np.broadcast_to(0.1, (2**21, 2**18)), 0, out=out),
        lambda: efp.matmul(tiny, tiny[::-1].T),  # whose blocks all go to the reductions
    ]:
        calling = threading.Event()
        threading.Thread(target=press_ctrl_c).start()
        with pytest.raises(KeyboardInterrupt):
            interrupted(call)
    assert total == 1
    assert not out.any()


def wide_totals():
    return efp.accumulate(np.resize([1e-300, 1e300, 1.0], (2, 100_000)), 0)._totals


def keys_among(count, edges):
    ids = np.zeros(count, np.int64)
    return ids, 1, ((), None, (np.ones(count), len(edges) - 1, edges)), ids.copy()


def with_identity(form, steps, n=100_000):
    selection = (), None, None, (np.arange(n + 1), np.arange(n), np.ones(n), n)
    return _core.reduce, form, np.ones((steps, n)), np.ones(()), 1, False, selection, None, None


LONG_LOOPS = {
    "to_bytes": lambda: (wide_totals().to_bytes, 0, (100_000,)),
    "from_bytes": lambda: (_core.from_bytes, wide_totals().to_bytes(0, (100_000,))),
    "compare": lambda: (wide_totals().equals, wide_totals()),
    "add": lambda: (wide_totals().plus, wide_totals()),
    "gather": lambda: (wide_totals().gather, np.zeros((1, 100_000), np.intp)),
    "scatter": lambda: (_core.Totals(2**20).scatter, np.arange(2**20), ones(2**20)._totals),
    "to_transport": lambda: (ones(100_000)._totals.to_transport, 1),
    "from_transport": lambda: (_core.from_transport, np.zeros(700_000)),
    "groups": lambda: (
        _core.accumulate,
        _core.TOTAL,
        np.ones(20_000),
        None,
        None,
        False,
        ((), None, (np.arange(20_000), 20_000, None)),
    ),
    "half steps": lambda: (efp.trapezoid, np.zeros(100_000), np.zeros(100_000)),
    "grouped scan": lambda: (lambda: efp.cumsum(np.ones(100_000), by=np.arange(100_000) ** 2 % 7),),
    "sparse line": lambda: with_identity(_core.TOTAL, 1),
    "sparse steps": lambda: with_identity(_core.TOTAL, 3),
    "sparse groups": lambda: with_identity(_core.VARIANCE, 1),
    "edges": lambda: (_core.refine_ids, *keys_among(1, np.arange(100_000.0))),
    "joint ids": lambda: (_core.refine_ids, *keys_among(100_000, np.arange(2.0))),
}


def ones(count):
    return efp.accumulate(np.ones(count), ())


@pytest.mark.parametrize("name", LONG_LOOPS)
def test_each_long_loop_stops_for_ctrl_c(name):
    """The signal is pending as the loop starts, and no Python runs until both calls are over."""
    calls, results = [(_thread.interrupt_main,), LONG_LOOPS[name]()], []
    _core.configure(_core.kernel(), functools.partial(int, 1))
    _core.use_small_pieces(True)  # so that the first poll does not wait for the clock
    try:
        with pytest.raises(KeyboardInterrupt):
            results.extend(itertools.starmap(operator.call, calls))
    finally:
        _core.use_small_pieces(False)
        _config.use_kernel(_core.kernel())
    assert results == [None]


@pytest.mark.usefixtures("alarm")
@pytest.mark.parametrize("in_place", [False, True])
def test_a_large_out_is_untouched_or_complete(in_place):
    a = np.resize([1e-300, 1.0, 1e300, 3.0], (2_000_000, 2))
    before, expected = a.copy(), efp.cumsum(a, 0)
    out = a if in_place else a.copy()
    signal.setitimer(signal.ITIMER_REAL, 0.005)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        efp.cumsum(a, 0, out=out)
        signal.pause()
    assert_same_bits(out, before if np.array_equal(out[1], before[1]) else expected)


def test_values_and_mask_of_out_change_together():
    a = np.ma.array([[1.0], [2.0]], mask=[0, 1])
    for number in itertools.count():
        out, fault = np.ma.array([7.0, 7.0], mask=[1, 0]), Fault(number)
        with fault.armed():
            efp.sum(a, 1, out=out)
        assert out.tolist() in ([None, 7], [1, None])
        if not fault.was_raised:
            break
    assert number > 10


def test_an_update_is_made_whole_or_not_at_all():
    for number in itertools.count():
        sums, budget, fault = efp.Accumulator(2), efp.Budget(["mass"]), Fault(number)
        budget.measure("mass", 1.0)
        with fault.armed():
            sums[0] += 1j
            sums.add([[1.0, 1.0]], 0)
            budget.report()
        assert sums.value().tolist() in ([0, 0], [1j, 0], [1 + 1j, 1])
        report = budget.history[0] if budget.history else budget.report()
        assert (report.number, report["mass"].total) == (0, 1)
        if not fault.was_raised:
            break
    assert number > 10
