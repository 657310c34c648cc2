"""Draws error-of-a-mean.png, from the first example of explore.rst."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr

import efp.explore

time = xr.date_range("2000", periods=7300)
grid = {"time": time, "lat": np.arange(-75, 90, 15), "lon": np.arange(10, 360, 20)}
weather = xr.DataArray(np.random.default_rng(0).normal(0, 1, (7300, 11, 18)), grid)
sst = (weather + 301 - weather.lat**2 / 200).astype("float32").rename("sst")
sst = sst.where((abs(sst.lon - 100) > 40) | (sst.lat < 0)).assign_attrs(units="K")

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
efp.explore.plot_error_map(sst, dim="time", statistic="mean", ax=left)
efp.explore.plot_size(sst, dim="time", statistic="mean", ax=right)
figure.savefig(Path(__file__).with_name("error-of-a-mean.png"), dpi=100)
