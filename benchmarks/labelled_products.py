"""The accessor's products, regridding, filters and running sums beside xarray's own ways.

The field and the method are those of ``labelled.py``.
"""

import argparse

import timing  # noqa: F401

# isort: split
import numpy as np
import pandas as pd
import sparse
import xarray as xr
from labelled import AREA, LAT, LON, SPACE, compare, labelled, temperatures

import efp

TAPS = xr.DataArray([1.0, 4, 6, 4, 1], dims="window")
PATTERNS = xr.DataArray(
    np.random.default_rng(0).standard_normal((16, *AREA.shape), "f4"), AREA.coords, ("mode", *SPACE)
)


def overlaps(rows, columns):
    """Sparse weights from the one-degree grid to a coarser one."""
    factors = []
    for new, old in [(rows, len(LAT)), (columns, len(LON))]:
        edges, cells = np.linspace(0, old, new + 1)[:, None], np.arange(old)
        shares = np.minimum(edges[1:], cells + 1) - np.maximum(edges[:-1], cells)
        factors.append((*np.nonzero(shares > 0), shares[shares > 0]))
    (y, lat, heights), (x, lon, widths) = factors
    places = np.broadcast_arrays(y[:, None], x, lat[:, None], lon)
    areas = np.outer(heights * np.cos(np.deg2rad(LAT[lat])), widths)
    stored = sparse.COO(np.reshape(places, (4, -1)), areas.ravel(), (rows, columns, *AREA.shape))
    return xr.DataArray(stored, AREA.coords, ("y", "x", *SPACE))


OVERLAPS = overlaps(72, 144)


def projected(of):
    if isinstance(of, xr.DataArray):
        return xr.dot(of, PATTERNS, dim=SPACE, optimize=True)
    return of.dot(PATTERNS, SPACE)


def regridded(of):
    """Without efp it is two sparse products and a division, for each block of steps."""
    if not isinstance(of, xr.DataArray):
        return of.weighted(OVERLAPS).mean(SPACE)

    def of_block(block):
        sums, weights = (
            sparse.tensordot(x, OVERLAPS.data, ((1, 2), (2, 3)), return_type=np.ndarray)
            for x in (np.nan_to_num(block), np.isfinite(block).astype(block.dtype))
        )
        with np.errstate(invalid="ignore"):
            return sums / weights

    options = {"dask": "parallelized", "output_dtypes": [float]}
    options["dask_gufunc_kwargs"] = {"output_sizes": {x: OVERLAPS.sizes[x] for x in "yx"}}
    return xr.apply_ufunc(
        of_block, of, input_core_dims=[SPACE], output_core_dims=[("y", "x")], **options
    )


def filtered(of):
    if isinstance(of, xr.DataArray):
        return of.rolling(time=5, center=True).construct("window").dot(TAPS / 16)
    return of.rolling(time=5, center=True).mean(window_weights=TAPS)


def yearly_windows(of):
    """xarray has no windows of time, so its users go through pandas."""
    if not isinstance(of, xr.DataArray):
        return of.rolling(time="365D").mean()
    index = of.indexes["time"]

    def of_block(block):
        table = pd.DataFrame(block.reshape(len(block), -1), index)
        return table.rolling("365D").mean().to_numpy(block.dtype).reshape(block.shape)

    if of.chunks is None:
        return of.copy(data=of_block(of.data))
    return of.copy(data=of.chunk(time=-1).data.map_blocks(of_block, meta=of.data._meta))


ALONG_TIME = {
    "filter": filtered,
    "time windows": yearly_windows,
    "grouped cumsum": lambda of: of.groupby("time.year").cumsum(),
    "integrate": lambda of: of.integrate("time", "D"),
}
CASES = {"dot": projected, "sparse mean": regridded, **ALONG_TIME}
SMALL_CASES = {"dot": lambda of: of.dot(xr.DataArray(np.ones(100), dims="time")), **ALONG_TIME}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "eager", "dask"])
    parser.add_argument("--steps", type=int, default=96, help="months in the field")
    parser.add_argument("--chunk", type=int, default=24, help="months in a Dask chunk")
    options = parser.parse_args()
    efp.show_config()
    if "small" in options.parts:
        series = labelled(temperatures(100))[:, 0, 0].drop_vars(SPACE).copy()
        compare("100 elements", series, SMALL_CASES)
    field = labelled(temperatures(options.steps))
    # pandas takes each column on its own, which is slow for a whole grid.
    band = {"time windows": CASES.pop("time windows")}
    for title, part, chunks in [
        ("in memory", "eager", None),
        ("through Dask", "dask", options.chunk),
    ]:
        if part in options.parts:
            own = field if chunks is None else field.chunk(time=chunks)
            compare(title, own, CASES)
            compare("four rows of it", own[:, :4], band)


if __name__ == "__main__":
    main()
