"""How wrong the ordinary sum, mean or variance of an array is, why, and whether it matters.

The plots need Matplotlib, which is imported only when one is drawn.
"""

from ._compare import Comparison, compare
from ._condition import condition_number, ill_conditioned
from ._error_plots import plot_condition, plot_error_map, plot_ranks, plot_size
from ._measure import Result
from ._state_plots import digits, plot_budget, plot_digits

__all__ = [
    "Comparison",
    "Result",
    "compare",
    "condition_number",
    "digits",
    "ill_conditioned",
    "plot_budget",
    "plot_condition",
    "plot_digits",
    "plot_error_map",
    "plot_ranks",
    "plot_size",
]
