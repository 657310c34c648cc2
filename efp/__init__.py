"""Exact sums for NumPy and MPI.

Every result is the exact value of its formula, rounded once, so its bits do not depend on order,
layout, chunks, threads, CPU or the number of ranks.
"""

from typing import TYPE_CHECKING

from ._budget.budget import Budget
from ._budget.report import BudgetEntry, BudgetReport
from ._collectives.blocking import allreduce, exscan, reduce, reduce_scatter, scan
from ._collectives.nonblocking import Request, iallreduce
from ._collectives.transport import from_transport, to_transport, truncate
from ._config import get_include, show_config
from ._core import (
    DIGITS,
    MAX_RANKS,
    PREC_WIDTH,
    TRANSPORT_WIDTH,
    MismatchError,
    RankError,
    TransportError,
)
from ._operands.blocks import Blocks, partition
from ._operands.shared_ids import SharedIds
from ._stats.accumulators import Accumulator, Poison, accumulate
from ._stats.covariance_matrices import corrcoef, cov
from ._stats.cumulative import cumsum, nancumsum
from ._stats.extremes import max, min, nanmax, nanmin
from ._stats.groups import bincount
from ._stats.histograms import histogram
from ._stats.integrals import cumulative_trapezoid, trapezoid
from ._stats.joint_histograms import histogram2d, histogramdd
from ._stats.matrices import dot, einsum, matmul, tensordot
from ._stats.moments import Moments, moments
from ._stats.moving import moving_mean, moving_std, moving_sum, moving_var
from ._stats.moving_pairs import moving_correlation, moving_covariance
from ._stats.pairs import LinearRegression, correlation, covariance, linear_regression, rmse
from ._stats.products import average, norm, vecdot
from ._stats.reductions import mean, nanmean, nanstd, nansum, nanvar, std, sum, var
from ._stats.skewness import kurtosis, skew
from ._version import __version__

__all__ = [
    "DIGITS",
    "MAX_RANKS",
    "PREC_WIDTH",
    "TRANSPORT_WIDTH",
    "Accumulator",
    "Blocks",
    "Budget",
    "BudgetEntry",
    "BudgetReport",
    "LinearRegression",
    "MismatchError",
    "Moments",
    "Poison",
    "RankError",
    "Request",
    "SharedIds",
    "TransportError",
    "__version__",
    "accumulate",
    "allreduce",
    "average",
    "bincount",
    "corrcoef",
    "correlation",
    "cov",
    "covariance",
    "cumsum",
    "cumulative_trapezoid",
    "dot",
    "einsum",
    "exscan",
    "from_transport",
    "get_include",
    "histogram",
    "histogram2d",
    "histogramdd",
    "iallreduce",
    "kurtosis",
    "linear_regression",
    "matmul",
    "max",
    "mean",
    "min",
    "moments",
    "moving_correlation",
    "moving_covariance",
    "moving_mean",
    "moving_std",
    "moving_sum",
    "moving_var",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanstd",
    "nansum",
    "nanvar",
    "norm",
    "partition",
    "reduce",
    "reduce_scatter",
    "rmse",
    "scan",
    "show_config",
    "skew",
    "std",
    "sum",
    "tensordot",
    "to_transport",
    "trapezoid",
    "truncate",
    "var",
    "vecdot",
]

if not TYPE_CHECKING:  # or a type checker would accept every name
    from ._stats.absent import refuse as __getattr__  # noqa: F401
del TYPE_CHECKING

# Pickles name a class or function by its module, and must keep opening if the private ones move.
for _public in filter(callable, map(globals().get, __all__)):
    _public.__module__ = __name__
