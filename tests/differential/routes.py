"""A function for each way to a result. It makes a case's call its own way, and compares."""

import collections
import functools
import warnings

import numpy as np
from generate import pick, relaid
from modes import MODES, in_mode

import efp

from .arguments import Subclass, add_out
from .cases import draw_case
from .collectives import SCANS, draw_collective
from .containers import as_list, as_tables
from .expected import verify
from .interfaces import through_accessor, through_numba
from .labelled import check_extremes_across, check_labelled
from .shared import draw_shared_allreduce, share_groups, verify_shared
from .sparse_weights import share_rows
from .tuning import KERNELS, tuned

SIZES = [1, 2, 3, 7, 20]
CHECKED, REFUSED = "checked", "refused"


def _has_rule(case):
    return isinstance(case.options.get("bins"), str)


def _needs_data_for_bins(case):
    if case.name in ("histogram2d", "histogramdd"):
        ranges = case.options.get("range") or [None] * len(case.options["bins"])
        pairs = zip(case.options["bins"], ranges, strict=True)
        return any(np.ndim(bins) == 0 and ends is None for bins, ends in pairs)
    has_own_range = "range" not in case.options and np.ndim(case.options.get("bins")) == 0
    return case.name == "histogram" and (has_own_range or _has_rule(case))


def _passes_minlength(case):
    return 0 < case.options.get("minlength", 0) < case.expected[0].values.size


# The calls that a route does not have, with the error and some words of its refusal.
REFUSALS = {
    "dask": [
        (lambda case: case.out is not None, TypeError, "out="),
        (_needs_data_for_bins, ValueError, "bins are known"),
        (_passes_minlength, ValueError, "does not fit"),
    ],
    "ranks": [
        (lambda case: "window" in case.options and not case.part, ValueError, "align"),
        (_has_rule, ValueError, "in one place"),
        (lambda case: case.name == "cumulative_trapezoid" and not case.part, ValueError, "initial"),
    ],
}


def _is_refused(route, case, call, arguments):
    """If the table says that the route lacks this call, assert that it says so itself."""
    for applies, kind, words in REFUSALS[route]:
        if applies(case):
            try:
                call(**arguments)
            except kind as error:
                if words not in str(error):
                    raise
                return True
            raise AssertionError(f"expected a {kind.__name__}; if this works now, edit REFUSALS")
    return False


def _arguments(case, rng, lay, operands=None, expected=None):
    arguments = {name: x.held(lay) for name, x in (operands or case.operands).items()}
    if case.out is not None:
        add_out(rng, arguments, (expected or case.expected)[0].values.shape, case.out)
    return arguments | case.options


def _in_some_mode(rng, call):
    """Half of all calls are made in another floating-point mode than the default."""
    return in_mode(pick(rng, [None, pick(rng, [*MODES] or [None])]))(call)


def _lists(rng, operands, probability):
    found = {name: as_list(rng, x) for name, x in operands.items() if rng.random() < probability}
    return {name: items for name, items in found.items() if items is not None}


def _in_memory(case, rng, lay, containers=None):
    arguments = _arguments(case, rng, lay) | (containers or {})
    verify(_in_some_mode(rng, case.call), arguments, case.expected)
    return CHECKED


def plain(case, rng):
    """Clean C-ordered arrays and default settings, which take a short cut if there is one."""
    return _in_memory(case, rng, np.array)


def general(case, rng):
    return _in_memory(case, rng, lambda array: relaid(rng, array).view(Subclass))


def lists(case, rng):
    return _in_memory(case, rng, np.array, _lists(rng, case.operands, 0.85))


def tables(case, rng):
    found = as_tables(rng, case)
    return _in_memory(case, rng, np.array, found) if found else None


def on_kernel(kernel, case, rng):
    with tuned(kernel, threads=1, size=pick(rng, [None, 1])):
        return _in_memory(case, rng, functools.partial(relaid, rng))


def threads(case, rng):
    with tuned(pick(rng, KERNELS), threads=pick(rng, [2, 3, 4]), size=1):
        return _in_memory(case, rng, functools.partial(relaid, rng))


def _chunks(rng, shape):
    """Uneven, and some of them empty."""
    most = 9 if len(shape) == 1 else 4 if len(shape) == 2 else 3
    cuts = (np.sort(rng.integers(0, n + 1, rng.integers(most))) for n in shape)
    return tuple(tuple(np.diff([0, *c, n]).tolist()) for c, n in zip(cuts, shape, strict=True))


def _without_empty_mask(chunk):
    return chunk if np.ma.is_masked(chunk) else chunk.data


def _chunked(case, rng, array):
    import dask.array as da

    lazy = da.from_array(array, _chunks(rng, array.shape), asarray=False)
    # An output that is empty for another reason, in a chunk with no mask, would not be masked.
    skips_nan = case.name.startswith("nan") or case.options.get("skipna")
    only_masks_hide = not {"where", "by", "columns"} & set(case.operands) and not skips_nan
    only_masks_hide &= not {"align", "skipna", "min_count"} & set(case.options)
    if only_masks_hide and array.ndim and np.ma.is_masked(array) and rng.random() < 0.4:
        # As from a netCDF file: only some chunks are masked arrays, and Dask does not know it.
        return lazy.map_blocks(_without_empty_mask, meta=np.empty((0,) * array.ndim, array.dtype))
    return lazy


def dask(case, rng):
    """At least one operand is lazy, and each has chunks of its own."""
    import dask.array as da

    from .cluster import as_on_a_cluster

    scheduler = as_on_a_cluster if rng.random() < 0.3 else "synchronous"

    def compute(**arguments):
        results = case.call(**arguments)
        if case.name in ("accumulate", "moments"):  # these calls compute their delayed values
            return results
        results = results if type(results) is tuple else (results,)
        assert isinstance(results[0], da.Array)
        computed = da.compute(*results, scheduler=scheduler)
        for lazy, (values, _, _) in zip(results, case.expected, strict=True):
            assert lazy.dtype == values.dtype
            assert lazy.shape == values.shape or np.isnan(lazy.size)
        return computed

    arguments = _arguments(case, rng, functools.partial(relaid, rng))
    names = [name for name, x in case.operands.items() if x.form == "array"]
    if "by" in names and "groups" not in case.options:  # lazy ids need it
        names.remove("by")
    chosen = pick(rng, names)
    for name in names:
        if name == chosen or rng.random() < 0.6:
            arguments[name] = _chunked(case, rng, arguments[name])
    in_memory = {
        name: x for name, x in case.operands.items() if isinstance(arguments[name], np.ndarray)
    }
    arguments |= _lists(rng, in_memory, 0.3)
    small = tuned(pick(rng, KERNELS), size=pick(rng, [None, *SIZES]), bundle=pick(rng, [1, 2, 4]))
    with small, warnings.catch_warnings():
        # When Dask joins masked float16 chunks, it casts NumPy's default fill value of 1e20.
        warnings.filterwarnings("ignore", "overflow encountered in cast", module="numpy.ma")
        if _is_refused("dask", case, compute, arguments):
            return REFUSED
        verify(_in_some_mode(rng, compute), arguments, case.expected)
    return CHECKED


def _through(call, case, rng, lay):
    if call is None:
        return None
    verify(call, _arguments(case, rng, lay), case.expected)
    return CHECKED


def xarray(case, rng):
    call = through_accessor(case, rng)
    return _through(call and _in_some_mode(rng, call), case, rng, functools.partial(relaid, rng))


def labelled(_, rng):
    """The accessor's groups and windows, which draw a case of their own."""
    check_labelled(rng)
    return CHECKED


def numba(case, rng):
    return _through(through_numba(case), case, rng, pick(rng, [np.array, _backwards]))


def _backwards(array):
    """The same values with negative strides, since Numba takes no other byte order."""
    return np.flip(np.flip(array).copy()) if array.ndim else array.copy()


def _pieces(rng, case, count):
    """Slices of the data for each rank: uneven, often empty, and in order along each axis."""
    pieces = [tuple(slice(0, length) for length in case.shape)]
    while len(pieces) < count:
        i, axis = rng.integers(len(pieces)), pick(rng, case.split_axes)
        piece, whole = pieces[i], pieces[i][axis]
        cut = int(rng.integers(whole.start, whole.stop + 1))
        halves = slice(whole.start, cut), slice(cut, whole.stop)
        pieces[i : i + 1] = [(*piece[:axis], half, *piece[axis + 1 :]) for half in halves]
    return pieces


def _world():
    from mpi4py import MPI

    return MPI.COMM_WORLD


def _on_this_rank(case, rng, operands, expected, fails_apart, list_chance=0):
    """Each rank has its own layout, kernel, threads and mode."""
    comm, size = _world(), pick(rng, [None, None, *SIZES])
    rng = rng.spawn(comm.size)[comm.rank]
    arguments = _arguments(case, rng, functools.partial(relaid, rng), operands, expected)
    arguments["comm"] = comm
    arguments |= _lists(rng, operands, list_chance)
    with tuned(pick(rng, KERNELS), threads=pick(rng, [1, 1, 2]), size=size):
        if _is_refused("ranks", case, case.call, arguments):
            return REFUSED
        # A rank whose own part of the work is sound may learn of an error from the others.
        call = _in_some_mode(rng, case.call)
        error = verify(call, arguments, expected, [efp.RankError] * fails_apart)
    if error:
        assert set(comm.allgather(error)) != {efp.RankError}
    return CHECKED


def ranks(case, rng):
    """Every rank has drawn the whole case, and keeps a piece."""
    if not case.split_axes:
        return None
    index = _pieces(rng, case, _world().size)[_world().rank]
    operands = {name: x.piece(index, case.shape) for name, x in case.operands.items()}
    if rng.integers(_world().size) != _world().rank:  # one masked piece masks the result
        operands = {n: x if np.any(x.mask) else x._replace(mask=None) for n, x in operands.items()}
    expected = [x.part(case.part(index)) if case.part else x for x in case.expected]
    return _on_this_rank(case, rng, operands, expected, case.part is not None, 0.2)


def labelled_ranks(_, rng):
    """The accessor's minima and maxima with ``comm``, which draw a case of their own."""
    check_extremes_across(rng, _world())
    return CHECKED


def collectives(case, rng):
    fails_apart = case.name in SCANS or ValueError in case.expected[0].errors
    return _on_this_rank(case, rng, case.operands, case.expected, fails_apart)


def shared(case, rng):
    """A case with groups runs over shared ids. In place of some others, an allreduce does."""
    comm = _world()
    if "by" in case.operands and case.split_axes and not case.part:
        pieces = _pieces(rng, case, comm.size)
        global_ids, case = share_groups(case, rng, pieces, comm.rank)
    elif hasattr(case.call, "entries"):
        global_ids, case = share_rows(case, rng, _pieces(rng, case, comm.size), comm.rank)
    elif rng.random() < 0.1:
        global_ids, case = draw_shared_allreduce(rng, comm.rank, comm.size)
    else:
        return None
    rng = rng.spawn(comm.size)[comm.rank]
    arguments = _arguments(case, rng, functools.partial(relaid, rng))
    arguments["comm"] = efp.SharedIds(global_ids, comm)
    if "groups" in arguments:
        arguments["groups"] = len(global_ids)
    with tuned(pick(rng, KERNELS), threads=pick(rng, [1, 1, 2]), size=pick(rng, [None, 1])):
        verify_shared(_in_some_mode(rng, case.call), arguments, case.expected)
    return CHECKED


LOCAL = {
    "plain": plain,
    "general": general,
    "lists": lists,
    **{kernel: functools.partial(on_kernel, kernel) for kernel in KERNELS},
    "threads": threads,
}
ACROSS_RANKS = {"ranks": ranks, "collectives": collectives, "shared": shared}
ACROSS_RANKS |= {"labelled_ranks": labelled_ranks}
INTERFACES = {"xarray": xarray, "labelled": labelled, "numba": numba}
ROUTES = LOCAL | {"tables": tables, "dask": dask} | INTERFACES | ACROSS_RANKS


def run(seeds, names):
    """Take each seed's case down the named routes, and count what each route did with them."""
    counts = {name: collections.Counter() for name in names}
    for seed in seeds:
        for name in names:
            if name == "collectives":
                case = draw_collective(seed, _world().rank, _world().size)
            else:
                case = draw_case(seed)
            try:
                outcome = ROUTES[name](case, np.random.default_rng([seed, *name.encode()]))
            except BaseException as error:
                error.add_note(f"{case}\nRepeat it with: python -m differential {seed} 1 {name}")
                raise
            counts[name][outcome] += 1
    return counts
