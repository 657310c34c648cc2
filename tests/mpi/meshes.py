"""Shared ids: results, messages and faults. tests/differential has the random calls."""

import contextlib
import copy
import gc
import tracemalloc

import numpy as np
import oracle
from common import fails_on, raises
from mpi4py import MPI
from oracle import assert_same_bits
from ranks import check_all

import efp


def chain(comm):
    """Each rank has three ids, and shares its first and last with the ranks beside it."""
    return efp.SharedIds(10 * (2 * comm.rank + np.arange(3)), comm)


def ones_on_chain(comm):
    return np.array([1.0 + (comm.rank > 0), 1, 1 + (comm.rank < comm.size - 1)])


def assert_usable(shared):
    total = efp.sum(np.ones(3), by=np.arange(3), comm=shared)
    assert_same_bits(total, ones_on_chain(shared.comm))


def fails_beside(comm, rank, kind, text=""):
    """On a chain, only the ranks next to the one that fails hear of it."""
    if abs(comm.rank - rank) <= 1:
        return fails_on(comm, rank, kind, text)
    return contextlib.nullcontext()


def scattered(comm, nodes, terms):
    """Values that cancel, on random nodes, each with a random rank. All ranks draw the same."""
    rng = np.random.default_rng(nodes)
    values = np.ldexp(rng.standard_normal(terms), rng.integers(-60, 60, terms))
    node = rng.integers(nodes, size=terms)
    values, node = np.concatenate([values, -values[::2]]), np.concatenate([node, node[::2]])
    is_own = rng.integers(comm.size, size=len(node)) == comm.rank
    held, local = np.unique(node[is_own], return_inverse=True)
    exact = np.array([oracle.reduction("sum", values[node == i], 0, float) for i in held])
    return efp.SharedIds(held * 2**50 + 3, comm), values[is_own], local, exact


def check_many_pages_of_shared_ids(comm):
    shared, values, local, exact = scattered(comm, 900, 3000)
    assert_same_bits(efp.sum(values, by=local, comm=shared), exact)
    rows = np.stack([values, -2 * values])
    assert_same_bits(efp.sum(rows, 1, by=local, comm=shared), np.stack([exact, 0 - 2 * exact]))
    assert_same_bits(efp.sum(rows.T, 0, by=local, comm=shared).T, np.stack([exact, 0 - 2 * exact]))
    totals = efp.accumulate(values, by=local)
    assert_same_bits(efp.allreduce(totals, shared).value(), exact)
    assert efp.allreduce(totals, shared, out=totals) is totals
    assert_same_bits(totals.value(), exact)
    assert_same_bits(efp.Accumulator(len(shared)).add(values, by=local, comm=shared).value(), exact)


def check_each_id_has_one_owner(comm):
    held = np.flatnonzero(np.random.default_rng(comm.rank).random(50) < 0.5)[::-1]
    shared = efp.SharedIds(held, comm)
    before = [x for ids in comm.allgather(held)[: comm.rank] for x in ids]
    assert_same_bits(shared.owned, ~np.isin(held, before))
    assert shared.comm is comm
    assert len(shared) == len(held)


def check_an_id_that_all_ranks_hold(comm):
    shared = efp.SharedIds([2**63 - 1], comm)
    value = {0: 1e300, comm.size - 1: -1e300}.get(comm.rank, 0.5) if comm.size > 1 else 0.0
    assert efp.allreduce([value], shared).tolist() == [0.5 * max(comm.size - 2, 0)]


def check_ranks_with_no_ids_or_no_terms(comm):
    has_ids = comm.rank % 2 == 0
    shared = efp.SharedIds([7] if has_ids else [], comm)
    values, ids = (np.float32([0.1]), [0]) if comm.rank == 0 else ([], [])
    expected = np.float32([0.1]) if has_ids else np.zeros(0)
    assert_same_bits(efp.sum(values, by=ids, comm=shared), expected)


def check_forms_of_global_ids(comm):
    ids = 2 * comm.rank + np.arange(3)
    for form in (ids.tolist(), ids.astype(">u2"), ids.repeat(2)[::2], np.ma.array(ids)):
        assert_usable(efp.SharedIds(form, comm))


def check_containers(comm):
    shared, ones = chain(comm), ones_on_chain(comm)
    x = {"u": np.ones((3, 2), np.float32), "n": [1, 1, 1], "m": efp.moments(np.ones((3, 1)), 1)}
    total = efp.allreduce(x if comm.rank % 2 else dict(reversed(x.items())), shared)
    assert_same_bits(total["u"], np.float32([ones, ones]).T)
    assert_same_bits(total["n"], ones.astype(np.int64))
    assert (
        total["m"].to_bytes()
        == efp.moments(np.ones((3, 2)), 1, where=ones[:, None] > [0, 1]).to_bytes()
    )
    nodal = np.ones(3)
    assert efp.allreduce(MPI.IN_PLACE, shared, out=nodal) is nodal
    assert_same_bits(nodal, ones)


def check_only_complete_totals_must_fit_an_integer(comm):
    shared = efp.SharedIds([0] if comm.rank < 2 and comm.size > 1 else [], comm)
    values = np.full(2 * len(shared), (-1) ** comm.rank * (2**63 - 1))
    total = efp.sum(values, by=np.zeros(len(values), int), comm=shared)
    assert_same_bits(total, np.zeros(len(shared), np.int64))
    out = np.ones(len(shared), np.int8)
    assert_same_bits(efp.allreduce(values[:1], shared, out=out), np.zeros(len(shared), np.int8))


def check_a_masked_neighbour_masks_the_result(comm):
    shared = efp.SharedIds([0, 1, 2 + comm.rank] if comm.rank < 2 else [], comm)
    if comm.rank >= 2 or comm.size == 1:
        return
    values, ids = (np.ma.array([1.0, 1], mask=True), [0, 1]) if comm.rank else ([2.0], [1])
    assert efp.sum(values, by=ids, comm=shared).tolist() == [None, 2.0, None]


def check_one_message_goes_to_each_neighbour(comm):
    log = []

    class Spy(MPI.Intracomm):
        def __getattribute__(self, name):
            method = super().__getattribute__(name)
            if name[0].islower() or name.startswith(("Get_", "Is_", "Probe", "Recv", "_")):
                return method
            return lambda *arguments: (log.append((name, arguments[1:])), method(*arguments))[1]

    shared = chain(Spy(comm))
    for call in (assert_usable, lambda ids: efp.allreduce({"a": np.ones(3), "b": [1, 2, 3]}, ids)):
        log.clear()
        call(shared)
        beside = [rank for rank in (comm.rank - 1, comm.rank + 1) if 0 <= rank < comm.size]
        assert log == [("Isend", (rank,)) for rank in beside]


def check_the_programs_messages_are_left_alone(comm):
    received = np.zeros(1)
    request = comm.Irecv(received, MPI.ANY_SOURCE, MPI.ANY_TAG)
    assert_usable(chain(comm))
    comm.Barrier()
    comm.Send(np.full(1, 5.0), (comm.rank + 1) % comm.size)
    request.Wait()
    assert received[0] == 5


def check_private_ids_keep_no_exact_totals(comm):
    ids = np.arange(50_000) + 49_999 * comm.rank
    shared, kept = efp.SharedIds(ids, comm), []
    accumulate = efp._core.accumulate
    efp._core.accumulate = lambda *arguments: (kept.append(accumulate(*arguments)), kept[-1])[1]
    try:
        efp.var(np.ones(len(ids)), by=np.arange(len(ids)), comm=shared)
        efp.allreduce(np.ones(len(ids)), shared)
    finally:
        efp._core.accumulate = accumulate
    calls = 2 if comm.size > 1 else 1  # a variance with no id shared keeps no totals at all
    assert [len(totals) for totals, _ in kept] == [int(ones_on_chain(comm).sum()) - 3] * calls


def check_bad_global_ids(comm):
    last = comm.size - 1
    for ids, kind, text in [
        ([4, 9, 4], ValueError, "4 is repeated"),
        ([1, -2], ValueError, "the least is -2"),
        (np.uint64([2**63]), ValueError, "below 2**63"),
        ([1.0], TypeError, "integers"),
        ([[1]], ValueError, "one axis"),
        (np.ma.array([1], mask=True), ValueError, "masked"),
    ]:
        with fails_on(comm, last, kind, text):
            efp.SharedIds(ids if comm.rank == last else [4], comm)
    if comm.size > 1:
        with raises(efp.MismatchError):
            efp.SharedIds([1], comm) if comm.rank else efp.allreduce(1.0, comm)
    assert_usable(chain(comm))


def check_a_failure_reaches_the_neighbours_alone(comm):
    shared, ones, ids, out = chain(comm), np.ones(3), np.arange(3), np.full(3, 7.0)
    for bad, kind, text in [
        (lambda: efp.sum(ones, by=[0, 1, 3], comm=shared), ValueError, "id 3 is out of range"),
        (lambda: efp.sum(ones, by=[0, 1, -2], comm=shared), ValueError, "least is -2"),
        (lambda: efp.sum(ones, by=ids, groups=4, comm=shared), ValueError, "not 4"),
        (lambda: efp.sum(ones, by=ids, out=np.ones(2), comm=shared), ValueError, "out has"),
        (lambda: efp.sum([2**62] * 2, by=[1, 1], comm=shared), OverflowError, ""),
        (lambda: efp.allreduce(np.ones(2), shared), ValueError, "first axis"),
        (lambda: efp.allreduce(1.0, shared), ValueError, "first axis"),
        (lambda: efp.allreduce(ones, shared, capacity=3), ValueError, "capacity"),
        (lambda: efp.sum(ones, comm=shared), TypeError, "shared.owned"),
        (lambda: efp.max(ones, comm=shared), TypeError, "shared.owned"),
        (lambda: efp.iallreduce(ones, shared), TypeError, "shared.owned"),
        (lambda: efp.scan(ones, shared), TypeError, "shared.owned"),
    ]:
        with fails_beside(comm, 0, kind, text):
            efp.sum(ones, by=ids, out=out, comm=shared) if comm.rank else bad()
        assert_same_bits(out, np.full(3, 7.0) if comm.rank <= 1 else ones_on_chain(comm))
        assert_usable(shared)


def check_neighbours_that_disagree(comm):
    shared, ones, ids = chain(comm), np.ones(3), np.arange(3)
    for other in [
        lambda: efp.mean(ones, by=ids, comm=shared),
        lambda: efp.sum(np.float32(ones), by=ids, comm=shared),
        lambda: efp.sum(np.ones((3, 2)), 0, by=ids, comm=shared),
        lambda: efp.sum(ones, by=ids, initial=1, comm=shared),
        lambda: efp.allreduce(ones, shared),
    ]:
        is_heard = comm.rank <= 1 < comm.size
        with (
            raises(efp.MismatchError, "this rank's call") if is_heard else contextlib.nullcontext()
        ):
            efp.sum(ones, by=ids, comm=shared) if comm.rank else other()
        assert_usable(shared)


def check_neighbours_may_differ_in_taking_the_short_cut(comm):
    """Only the first rank's array is masked, or is a list."""
    shared, ids, rows = chain(comm), np.arange(3), np.ones((2, 3), "f4")
    expected = np.stack([ones_on_chain(comm)] * 2).astype("f4")
    for convert in (list, np.ma.MaskedArray):
        own = convert(rows) if comm.rank == 0 else rows
        found = efp.sum(own, 1, weights=rows, by=ids, comm=shared)
        assert_same_bits(np.asarray(found), expected)
        assert np.ma.isMA(found) == (convert is not list and comm.rank <= 1)


def check_nothing_leaks(comm):
    """MPICH has about 2,000 communicators."""
    for _ in range(2100):
        shared = efp.SharedIds([1, 2, 3], MPI.COMM_SELF)
    with raises(TypeError, "pickled or copied"):
        copy.copy(shared)
    shared, sizes = chain(comm), []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(400 if comm.size <= 2 else 0):
            assert_usable(shared)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 400 * 16  # the smallest object in each call


check_all(globals())
