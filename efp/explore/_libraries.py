"""The real answers of NumPy, Dask and xarray, from the calls that their users would write."""

import contextlib
import importlib
import math
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import TypeAlias, cast

import numpy as np

from .._operands.convert import Operand
from .._optional import is_lazy
from .._typing import Array, DaskArray, DType
from ._data import Data
from ._labels import text_of
from ._lines import squared
from ._statistic import SUM, Statistic

_Size: TypeAlias = int | str | tuple[int, ...] | None
Chunking: TypeAlias = int | str | tuple[_Size, ...] | Mapping[Hashable, _Size] | Mapping[str, _Size]
_Chunks: TypeAlias = tuple[tuple[int, ...], ...]

_MOST_CHUNKS = 100_000  # Dask takes minutes for more


def _dask() -> ModuleType:
    try:
        return importlib.import_module("dask.array")
    except ImportError as error:
        raise ImportError('chunks= needs Dask: run pip install "dask[array]"') from error


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Empty means and overflows are counted in the table, so the libraries need not warn."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        warnings.filterwarnings("ignore", "Increasing number of chunks")
        yield


def _by_axis(chunking: Chunking, data: Data) -> object:
    """An axis that a dict does not name keeps its chunks, as in xarray."""
    if not isinstance(chunking, Mapping):
        return chunking
    held, dims, ndim = data.held.values.data, data.labels.dims, data.values.ndim
    sizes = list(_chunks_of(held) if is_lazy(held) else [-1] * ndim)
    for key, size in chunking.items():
        if dims is not None and key in dims:
            axis = dims.index(key)
        elif isinstance(key, int) and -ndim <= key < ndim:
            axis = key
        else:
            axes = f"axes, 0 to {ndim - 1}" if dims is None else f"dimensions, {dims}"
            raise ValueError(f"{key!r} is not among the data's {axes}")
        sizes[axis] = sizes[axis] if size is None else size
    return tuple(sizes)


def _chunks_of(array: object) -> list[object]:
    lazy = cast(DaskArray, array)
    return list(_with_known_sizes(lazy).chunks)


def _with_known_sizes(lazy: DaskArray) -> DaskArray:
    if math.isnan(lazy.size):
        lazy = lazy.copy().compute_chunk_sizes()  # type: ignore[no-untyped-call]
    return lazy


def _name(chunking: Chunking) -> str:
    if isinstance(chunking, Mapping):
        return ", ".join(f"{text_of(key)}={text_of(size)}" for key, size in chunking.items())
    return text_of(chunking)


def chunkings(chunks: Chunking | Iterable[Chunking], data: Data) -> dict[str, _Chunks]:
    """The name of each one's row, and the sizes of its chunks."""
    is_one = isinstance(chunks, str | tuple | Mapping) or not isinstance(chunks, Iterable)
    found = {}
    for chunking in cast(Iterable[Chunking], [chunks] if is_one else chunks):
        normalize = _dask().core.normalize_chunks
        try:
            wanted = _by_axis(chunking, data)
            sizes = normalize(wanted, data.values.shape, dtype=data.values.dtype)
            if any(n < 0 or n != int(n) for along in sizes for n in along):
                raise ValueError("a size must be a positive integer, or -1 for the whole axis")
        except (ValueError, TypeError, ZeroDivisionError, NotImplementedError) as error:
            why = "a size is zero" if isinstance(error, ZeroDivisionError) else error
            raise ValueError(
                f"cannot cut data of shape {data.values.shape} into chunks {chunking!r}: {why}"
            ) from None
        if (count := math.prod(map(len, sizes))) > _MOST_CHUNKS:
            raise ValueError(
                f"chunks {chunking!r} would make {count:,} chunks, and the limit is "
                f"{_MOST_CHUNKS:,}; make them larger"
            )
        found[f"chunks {_name(chunking)}".rstrip()] = sizes
    return found


class Libraries:
    """``named`` says whether the user chose the dtype, since otherwise each library does."""

    def __init__(
        self, data: Data, statistic: Statistic, ddof: float, dtype: DType, is_named: bool
    ) -> None:
        self._data, self._statistic, self._ddof = data, statistic, ddof
        self._dtype, self._named = dtype, dtype if is_named else None
        self._options = {"dtype": self._named} | ({"ddof": ddof} if statistic.has_squares else {})
        inputs = data.inputs
        self._is_masked = any(x.mask is not None for x in inputs.operands.values())
        self._is_partial = self._is_masked or inputs.where is not None

    def _flat(self, result: object) -> Array:
        array = np.ma.ravel(np.asanyarray(result))
        if self._statistic.has_squares:
            array = array.real
        return np.asarray(array.filled(np.nan if array.dtype.kind in "fc" else 0))

    def _weighted(self, xp: ModuleType, values: Array, weights: Array, **where: Array) -> Array:
        """The formula of ``numpy.average``, which for a variance is taken twice."""
        data, dtype, keepdims = self._data, self._dtype, self._statistic.has_squares
        is_whole = not (self._is_masked or data.skipna or (self._is_partial and not where))
        kept = data.kept()

        def cleared(x: Array) -> Array:
            return x if is_whole else cast(Array, xp.where(kept, x, x.dtype.type(0)))

        def total(x: Array) -> Array:
            return cast(Array, xp.sum(x, axis=data.axes, keepdims=keepdims, **where))

        values = values.astype(dtype, copy=False)
        weights = weights.astype(dtype, copy=False)
        sums = total(cleared(values * weights))
        if self._statistic is SUM:
            return sums
        layout = {"chunks": cast(DaskArray, values).chunks} if is_lazy(values) else {}
        if layout:
            weight = total(cleared(xp.broadcast_to(weights, values.shape).rechunk(**layout)))
        else:
            weight = total(cleared(np.broadcast_to(weights, values.shape)))
        mean: Array = sums / weight
        if not self._statistic.has_squares:
            return mean
        variance = total(cleared(squared(values - mean) * weights.real)) / (
            weight.real - self._ddof
        )
        return cast(Array, xp.sqrt(variance) if self._statistic.name == "std" else variance)

    def _unweighted(self, xp: ModuleType, values: Array, **where: Array) -> object:
        data, name, skipna = self._data, self._statistic.name, self._data.skipna
        if self._is_masked and self._statistic is not SUM:
            hidden = ~np.broadcast_to(data.kept(), values.shape)
            masked = xp.ma.masked_array(values, hidden)
            return getattr(masked, name)(axis=data.axes, **self._options)
        if self._is_masked or (self._is_partial and not where):
            blank = values.dtype.type(0) if self._statistic is SUM else np.nan
            values, skipna = xp.where(data.kept(), values, blank), self._statistic is not SUM
        return getattr(xp, "nan" * skipna + name)(values, axis=data.axes, **self._options, **where)

    def _arrays(
        self, xp: ModuleType, values: Array, weights: Array | None, **where: Array
    ) -> object:
        if weights is None:
            return self._unweighted(xp, values, **where)
        return self._weighted(xp, values, weights, **where)

    def numpy(self) -> Array:
        """For the data in the layout that the user holds."""
        data, chosen = self._data, self._data.inputs.chosen()
        where = {} if chosen is True else {"where": chosen}
        with _quietly():
            return self._flat(self._arrays(np, data.values, data.weights, **where))

    def _xarray(self, values: Array, weights: Array | None) -> object:
        xr, data, name = importlib.import_module("xarray"), self._data, self._statistic.name
        names = [f"axis {i}" for i in range(values.ndim)]
        dims, skipna = [names[i] for i in data.axes], data.skipna or self._is_partial

        def labelled(x: Array) -> object:
            own = names[len(names) - x.ndim :]
            return xr.DataArray(x, dims=own).squeeze(
                [dim for dim, n in zip(own, x.shape, strict=True) if n == 1]
            )

        field = xr.DataArray(values, dims=names)
        if self._is_partial:
            field = field.where(labelled(np.asarray(data.inputs.kept())))
        if weights is None:
            options = {key: x for key, x in self._options.items() if x is not None}
            return getattr(field, name)(dims, skipna=skipna, **options).data
        if self._named is not None or not weights.ndim:
            field, weights = field.astype(self._dtype), weights.astype(self._dtype)
        weighted = field.weighted(xr.DataArray.fillna(labelled(weights), 0))
        if not self._ddof:
            return getattr(weighted, name)(dims, skipna=skipna).transpose(*self._rest(names)).data
        freedom = weighted.sum_of_weights(dims) - self._ddof
        variance = weighted.sum_of_squares(dims, skipna=skipna) / freedom
        return (np.sqrt(variance) if name == "std" else variance).transpose(*self._rest(names)).data

    def _rest(self, names: list[str]) -> list[str]:
        return [names[i] for i in self._data.labels.kept_axes]

    def _answer(self, values: Array, weights: Array | None, **options: str) -> Array:
        with _quietly():
            if self._data.labels.dims is None:
                result = self._arrays(_dask(), values, weights)
            else:
                result = self._xarray(values, weights)
            if is_lazy(result):
                result = cast(DaskArray, result).compute(**options)  # type: ignore[no-untyped-call]
            return self._flat(result)

    @property
    def holder(self) -> str | None:
        """The library that the user's own call would go to, if that is not NumPy."""
        if self._data.labels.dims is not None:
            return "xarray"
        return "dask" if is_lazy(self._data.held.values.data) else None

    def as_held(self) -> Array:
        """On the user's own chunks and scheduler."""

        def own(held: Operand, loaded: Operand) -> Array:
            if not is_lazy(held.data):
                return loaded.data
            lazy = _with_known_sizes(cast(DaskArray, held.data))
            return cast(Array, lazy if loaded.mask is None else _dask().ma.getdata(lazy))

        held, loaded = self._data.held, self._data.inputs
        weights = held.weights and loaded.weights and own(held.weights, loaded.weights)
        return self._answer(own(held.values, loaded.values), weights)

    def in_chunks(self, chunks: _Chunks) -> Array:
        """The scheduler changes no bit, and this one sends the data nowhere."""
        values = _dask().from_array(self._data.values, chunks, name=False)
        return self._answer(values, self._data.weights, scheduler="synchronous")
