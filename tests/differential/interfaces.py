"""A case's call through the xarray accessor, or compiled by Numba. Each is None for a case that
the interface has no call for."""

import functools
import importlib.util

import numpy as np

_PAIRS = {"covariance": "cov", "correlation": "corr", "linear_regression": "linear_regression"}
_PRODUCTS = ("matmul", "tensordot", "dot of arrays")
_INTEGRALS = {"trapezoid": "integrate", "cumulative_trapezoid": "cumulative_integrate"}
_WITH_SKIPNA = ("skew", "kurtosis", "rmse")
_PASSED_ON = {"dtype", "min_count", "bias", "fisher"}


def _is_plain(case, operands, options):
    return (
        case.out is None
        and set(case.operands) <= operands
        and set(case.options) <= options
        and all(x.mask is None and x.form != "blocks" for x in case.operands.values())
    )


def _has_nan(case, *names):
    return any(
        np.isnan(case.operands[name].values).any() for name in names if name in case.operands
    )


def _suits_pydata(entries):
    return importlib.util.find_spec("sparse") and not np.isnan(entries.weights).any()


def _has_accessor(case):
    options = _PASSED_ON | {"axis", "keepdims", "ddof", "correction", "skipna"}
    if not _is_plain(case, {"a", "x", "y", "weights", "columns"}, options):
        return False
    if any(x.form not in ("array", "columns") for x in case.operands.values()):
        return False
    entries = getattr(case.call, "entries", None)
    if _has_nan(case, "weights") or (entries and not _suits_pydata(entries)):
        return False
    if case.options.get("axis") == ():  # as in xarray, the data then stays as it is
        return False
    if case.options.get("min_count") and case.expected[0].values.dtype.kind in "biu":
        return False  # and this makes floats of integers
    if case.name in _PAIRS:  # which always skip NaN, and with weights apply ddof to the count
        has_own_ddof = (entries or "weights" in case.operands) and case.options.get("ddof")
        return not has_own_ddof and (case.options.get("skipna") or not _has_nan(case, "x", "y"))
    name = case.name.removeprefix("nan")
    if name == "cumsum":  # NumPy's flattens without an axis
        return case.options.get("axis") is not None
    return name in ("sum", "mean", "var", "std", *_WITH_SKIPNA)


def _labelled(case, rng, operand, array, is_shuffled):
    """With no dimension where it broadcasts, its axes in any order, and at times lazy."""
    import xarray as xr

    own = [i for i, axis in enumerate(operand.axes) if array.shape[i] == case.shape[axis]]
    array = array[(*(slice(None) if i in own else 0 for i in range(array.ndim)), ...)]
    dims = [f"d{operand.axes[i]}" for i in own]
    field = xr.DataArray(array, dict(zip(dims, map(np.arange, array.shape), strict=True)), dims)
    if is_shuffled:
        field = field.isel({dim: rng.permutation(n) for dim, n in field.sizes.items()})
    field = field.transpose(*(dims[i] for i in rng.permutation(len(dims))))
    return field.chunk(3) if rng.random() < 0.1 and field.size else field


def _sparse_weights(case, rng):
    """Their rows sort into the place of the first reduced axis, and their labels are shuffled."""
    import sparse
    import xarray as xr

    entries, columns = case.call.entries, case.operands["columns"]
    shape, dims = columns.values.shape, [f"d{axis}" for axis in columns.axes]
    labels = [rng.permutation(n) for n in shape]
    places = np.unravel_index(entries.columns, [max(n, 1) for n in shape])
    places = [entries.rows, *(np.argsort(x)[i] for x, i in zip(labels, places, strict=True))]
    stored = sparse.COO(
        np.array(places), entries.weights, (entries.height, *shape), False, sorted=True
    )
    coords = {f"{dims[0]} row": np.arange(entries.height), **dict(zip(dims, labels, strict=True))}
    return xr.DataArray(stored, coords, list(coords))


def _as_arrays(case, parts):
    parts = (x.sortby(list(x.dims)).transpose(*sorted(x.dims)) if x.dims else x for x in parts)
    shape = case.expected[0].values.shape
    return tuple(x.compute(scheduler="synchronous").values.reshape(shape)[()] for x in parts)


def _ignoring_options(call, case, rng, **arguments):
    return call(case, rng, **{name: arguments[name] for name in case.operands})


def _product(case, rng, a, b):
    first, second = case.operands.values()
    dims = [f"d{axis}" for axis in case.split_axes]
    a, b = _labelled(case, rng, first, a, False), _labelled(case, rng, second, b, True)
    return _as_arrays(case, [a.efp.dot(b, dims, dtype=case.options.get("dtype"))])


def _integral(case, rng, y, x):
    field, (axis,) = _labelled(case, rng, case.operands["y"], y, False), case.split_axes
    method = getattr(field.assign_coords(x=(f"d{axis}", x)).efp, _INTEGRALS[case.name])
    return _as_arrays(case, [method("x", dtype=case.expected[0].values.dtype)])


def through_accessor(case, rng):
    import efp.xarray  # noqa: F401

    are_arrays = all(x.form == "array" for x in case.operands.values())
    if case.name in _PRODUCTS and are_arrays and _is_plain(case, {"a", "b"}, {"axes", "dtype"}):
        return functools.partial(_ignoring_options, _product, case, rng)
    if case.name in _INTEGRALS and _is_plain(case, {"x", "y"}, {"axis", "dtype", "initial"}):
        x = case.operands.get("x")
        has_start = case.name == "trapezoid" or "initial" in case.options
        if are_arrays and has_start and x and x.values.ndim == 1:
            return functools.partial(_ignoring_options, _integral, case, rng)
    if not _has_accessor(case):
        return None
    every = [f"d{i}" for i in range(len(case.shape))]
    axis = case.options.get("axis")
    dims = every if axis is None else [every[i] for i in np.atleast_1d(axis).astype(int)]
    options = {name: case.options[name] for name in _PASSED_ON & set(case.options)}
    ddof = case.options.get("ddof", case.options.get("correction", 0))
    options |= {"ddof": ddof} if case.name.endswith(("var", "std", "covariance")) else {}

    def call(**arguments):
        fields = {
            name: _labelled(case, rng, x, arguments[name], name in ("x", "weights"))
            for name, x in case.operands.items()
            if name != "columns"
        }
        weights = _sparse_weights(case, rng) if "columns" in arguments else fields.get("weights")
        if case.name in _PAIRS:
            method = getattr(fields["y"].efp, _PAIRS[case.name])
            own = options | {"dtype": case.expected[0].values.dtype}
            result = method(fields["x"], dims, weights=weights, **own)
        elif case.name in _WITH_SKIPNA:
            first, *other = (fields[name] for name in "ayx" if name in fields)
            own = options | {"skipna": case.options.get("skipna", False)}
            result = getattr(first.efp, case.name)(*other, dims, weights=weights, **own)
        else:
            method = getattr(fields["a"].efp, case.name.removeprefix("nan"))
            result = method(dims, weights=weights, skipna=case.name.startswith("nan"), **options)
        parts = (result.slope, result.intercept) if len(case.expected) == 2 else (result,)
        return _as_arrays(case, parts)

    return call


@functools.cache
def _compiled(name, keywords, dtype):
    """A function of just these arguments, since Numba has no ``**``."""
    import numba

    import efp.numba

    passed = [f"{keyword}={keyword}" for keyword in keywords] + ["dtype=dtype"] * bool(dtype)
    source = f"lambda {', '.join(keywords)}: efp.{name}({', '.join(passed)})"
    return numba.njit(eval(source, {"efp": efp, "dtype": dtype}))


def through_numba(case):
    result = case.expected[0].values
    dtypes = [result.dtype, *(x.values.dtype for x in case.operands.values())]
    if (
        case.name not in ("sum", "mean", "dot", "norm")
        or not _is_plain(case, {"a", "b", "weights", "where"}, {"axis", "dtype"})
        or result.ndim > 0
        or any(dtype.kind == "c" or dtype == np.float16 for dtype in dtypes)
    ):
        return None
    dtype = np.dtype(case.options["dtype"]).type if "dtype" in case.options else None
    if "weights" in case.operands and case.operands["weights"].form == "number":
        dtype = result.dtype.type  # Numba cannot tell Python's numbers from NumPy's
    function = _compiled(case.name, tuple(case.operands), dtype)

    def call(**arguments):
        import numba

        given = [arguments[name] for name in case.operands]
        number = function(*given)
        kinds = tuple(map(numba.typeof, given))  # a result reaches Python with no dtype
        return np.dtype(str(function.overloads[kinds].signature.return_type)).type(number)

    return call
