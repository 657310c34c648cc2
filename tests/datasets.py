"""Drawn Datasets, and checks of the accessor against xarray's structure and the oracle's bits."""

import contextlib
import warnings

import numpy as np
import oracle
import xarray as xr

import efp.xarray  # noqa: F401

METHODS = ["sum", "mean", "var", "std"]
CALENDARS = ["standard", "noleap", "360_day", "julian"]


@contextlib.contextmanager
def no_accelerators():
    options = xr.set_options(use_flox=False, use_numbagg=False, use_bottleneck=False)
    with options, warnings.catch_warnings(action="ignore"):
        yield


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def draw_dataset(rng):
    """Numbers of several dtypes, with their dimensions in any order, and gaps in the time axis."""
    calendar = pick(rng, CALENDARS)
    steps = np.sort(rng.choice(40, rng.integers(14, 30), replace=False))
    time = xr.date_range("1999-11-01", periods=40, freq="MS", calendar=calendar)[steps]
    sizes = {"time": len(time), "lat": int(rng.integers(3, 6)), "lon": int(rng.integers(2, 5))}

    def floats(dims, dtype):
        dims = [str(dim) for dim in rng.permutation(dims)]
        values = rng.normal(288, 10, [sizes[dim] for dim in dims]).astype(dtype)
        values[rng.random(values.shape) < 0.15] = np.nan
        return xr.Variable(dims, values, {"units": "K"})

    basin = rng.integers(0, 4, (sizes["lat"], sizes["lon"])).astype(float)
    basin.flat[:2] = np.nan, 1
    variables = {
        "sst": floats(list(sizes), "f4"),
        "zonal": floats(["time", "lat"], "f8"),
        "depth": floats(["lat", "lon"], "f8"),
        "count": ("time", rng.integers(-99, 99, len(time)).astype(pick(rng, ["i2", "i4", "i8"]))),
        "icy": (("lon", "time"), rng.random((sizes["lon"], len(time))) < 0.5),
        "offset": ((), 2.5),
    }
    coords = {
        "time": ("time", time, {"axis": "T"}),
        "lat": ("lat", np.linspace(60, -60, sizes["lat"]), {"units": "degrees_north"}),
        "height": 2.0,
        "basin": (("lat", "lon"), basin, {"long_name": "basin"}),
        "phase": ("time", rng.choice([1.5, -2.0, np.nan], len(time))),
    }
    if rng.random() < 0.7:
        coords["lon"] = np.arange(sizes["lon"]) * 90
    return xr.Dataset(variables, coords, {"title": "a run"})


def draw_weights(rng, data):
    dims = [dim for dim in data.dims if rng.random() < 0.6] or [data.dims[0]]
    values = rng.random([data.sizes[dim] for dim in dims]).astype(pick(rng, ["f4", "f8"]))
    return xr.DataArray(values, {dim: data[dim] for dim in dims if dim in data.coords}, dims)


def chunked(rng, data):
    """The coordinates stay in memory."""
    chunks = {dim: int(rng.integers(size // 3 + 1, size + 1)) for dim, size in data.sizes.items()}
    return data.chunk(chunks).assign_coords(data.coords)


def assert_like_xarray(ours, theirs):
    """Everything but the last digits."""
    xr.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4)
    if isinstance(ours, xr.Dataset):
        assert (list(ours), ours.attrs) == (list(theirs), theirs.attrs)
        for name in ours:
            assert_like_xarray(ours[name], theirs[name])
    else:
        assert ours.dtype == theirs.dtype or theirs.dtype == object  # from padded bools
        xr.testing.assert_identical(ours.copy(data=theirs.data), theirs)
        assert set(ours.xindexes) == set(theirs.xindexes)


def exactly(arrange, name, data, weights, dtype, *dim, skipna=None, **options):
    """The oracle on the elements that xarray itself gathers for each output.

    ``arrange`` gives an object with ``reduce``. Each weight travels as an imaginary part.
    """
    function = name if skipna is False else f"nan{name}"
    packed = data.astype(complex).copy()
    if weights is not None:
        packed.data.imag = weights.broadcast_like(data).transpose(*data.dims).data

    def of_elements(elements, axis=None):
        own = None if weights is None else np.nan_to_num(elements.imag)
        return oracle.reduction(function, elements.real, axis, dtype, weights=own, **options)

    with no_accelerators():
        return arrange(packed).reduce(of_elements, *dim).values
