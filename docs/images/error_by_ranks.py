"""Draws error-by-ranks.png, the figure of the README and of explore.rst."""

from pathlib import Path

import numpy as np

import efp.explore

latitude = np.radians(np.linspace(-89.875, 89.875, 720))[:, None]
noise = np.random.default_rng(0).normal(0, 30, (720, 1440))
flux = 180 * (np.cos(latitude) - np.pi / 4) + noise
ax = efp.explore.plot_ranks(flux, weights=7.7e8 * np.cos(latitude))
ax.set_title("One global heat flux, summed on 1 to 1024 simulated ranks")
ax.figure.savefig(Path(__file__).with_name("error-by-ranks.png"), dpi=110)
