"""Conservative regridding between two latitude-longitude grids, and how much it conserves.

python regrid.py [FIELD.npy] [--latitudes SOUTH NORTH] [--to ROWS COLUMNS]

The field's last two axes are latitude and longitude, in even steps, and it has NaN on land. Without
a file, the script makes a heat flux whose total nearly cancels.
"""

import argparse

import numpy as np
import scipy.sparse

import efp


def overlaps(old, new):
    """The length that each new interval shares with each old one, from their edges."""
    edges = np.union1d(old, new)
    rows, columns = (np.searchsorted(own, edges[:-1], "right") - 1 for own in (new, old))
    return scipy.sparse.csr_array((np.diff(edges), (rows, columns)))


def shared_areas(old, new, latitudes):
    """The area on the unit sphere that each new cell shares with each old one."""
    sines = [np.sin(np.radians(np.linspace(*latitudes, n + 1))) for n, _ in (old, new)]
    longitudes = [np.radians(np.linspace(0, 360, n + 1)) for _, n in (old, new)]
    return scipy.sparse.kron(overlaps(*sines), overlaps(*longitudes), "csr")


def made_up_flux():
    latitude, longitude = np.radians(np.mgrid[-89:90:2, 1:360:2])
    month = np.arange(12)[:, None, None] * np.pi / 6
    noise = np.random.default_rng(0).standard_normal((12, *latitude.shape))
    flux = 150 * np.sin(latitude) * np.cos(month) + 30 * noise
    flux[:, np.sin(3 * latitude) * np.sin(2 * longitude) > 0.25] = np.nan
    return flux.astype(np.float32)


def in_scipy(lines, areas):
    """The usual way, in the field's own dtype."""
    is_sea, areas = ~np.isnan(lines), areas.astype(lines.dtype)
    with np.errstate(invalid="ignore"):
        return (np.where(is_sea, lines, 0) @ areas.T) / (is_sea.astype(lines.dtype) @ areas.T)


def integral_of_new(regridded, areas, is_sea):
    """Each new value counts over the sea that its cell covers. No area or product is rounded."""
    by_old_cell = efp.accumulate(regridded, 1, weights=areas.T, skipna=True)
    return by_old_cell[is_sea].sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", nargs="?")
    parser.add_argument("--latitudes", nargs=2, type=float, default=(-90, 90))
    parser.add_argument("--to", nargs=2, type=int, default=(64, 128))
    options = parser.parse_args()
    field = np.load(options.field) if options.field else made_up_flux()
    areas = shared_areas(field.shape[-2:], options.to, options.latitudes)
    print(f"{field.shape} to {tuple(options.to)}, with {areas.nnz} weights")
    print(f"{'':18}{'change of the integral':>24}{'values not nearest':>20}")
    for dtype in (np.float32, np.float64):
        lines = field.reshape(-1, areas.shape[1]).astype(dtype)
        before = efp.accumulate(lines, 1, weights=areas, skipna=True).sum()
        size = efp.accumulate(abs(lines), 1, weights=areas, skipna=True).sum()
        exact = efp.nanmean(lines, 1, dtype, weights=areas)
        for name, regridded in ("efp", exact), ("SciPy", in_scipy(lines, areas)):
            change = integral_of_new(regridded, areas, ~np.isnan(lines)) - before
            differs = (regridded != exact)[~np.isnan(exact)].mean()
            print(f"{name:7}{dtype.__name__:11}{change.value(divisor=size):24.1e}{differs:20.0%}")
    print("Each change is exact, as a share of the integral of the field's magnitude.")


if __name__ == "__main__":
    main()
