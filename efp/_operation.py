"""What the engine is to compute."""

import enum
import functools

from . import _core


class Operation(enum.IntFlag):
    """One form, with any of the flags that follow them."""

    TOTAL = _core.TOTAL
    TRIPLE_TOTAL = _core.TRIPLE_TOTAL
    MEAN = _core.MEAN
    VARIANCE = _core.VARIANCE
    STD = _core.STD
    NORM = _core.NORM
    COVARIANCE = _core.COVARIANCE
    CORRELATION = _core.CORRELATION
    REGRESSION = _core.REGRESSION
    SKEWNESS = _core.SKEWNESS
    KURTOSIS = _core.KURTOSIS
    RMSE = _core.RMSE

    SKIP_NAN = _core.SKIP_NAN
    CONJUGATE = _core.CONJUGATE
    NARROW_INTEGERS = _core.NARROW_INTEGERS  # a total keeps the integer dtype, as in numpy.dot
    ZERO_WEIGHT_RAISES = _core.ZERO_WEIGHT_RAISES
    UNBIASED = _core.UNBIASED  # a skewness or a kurtosis is corrected for the size of the sample
    PEARSON = _core.PEARSON  # a kurtosis keeps its 3
    SQUARES_WEIGHTS = _core.SQUARES_WEIGHTS  # a covariance has the divisor of NumPy's aweights
    TIMES_WEIGHT = _core.TIMES_WEIGHT  # a variance becomes the sum of the squared deviations
    WEIGHTED = _core.WEIGHTED
    COUNTED = _core.COUNTED  # the contributions are counted
    MASKED = _core.MASKED  # and the result comes with a mask of the outputs that had none
    # These only tell the short cut what a function does.
    OF_VECTORS = _core.OF_VECTORS
    UNROUNDED = _core.UNROUNDED
    CUMULATIVE = _core.CUMULATIVE


@functools.cache  # `|` on an enum costs as much as a small sum
def flagged(
    operation: Operation, weighted: bool = False, counted: bool = False, masked: bool = False
) -> Operation:
    flags = [
        (Operation.WEIGHTED, weighted),
        (Operation.COUNTED, counted),
        (Operation.MASKED, masked),
    ]
    return operation | Operation(sum(flag for flag, is_set in flags if is_set))


# Users read these in a MismatchError. The other flags go by their names.
_WORDS = {
    Operation.TOTAL: "sum",
    Operation.TRIPLE_TOTAL: "sum of products of three",
    Operation.SKIP_NAN: "skipping NaN",
    Operation.NARROW_INTEGERS: "of products",
    Operation.ZERO_WEIGHT_RAISES: "as in average",
    Operation.UNBIASED: "with bias=False",
    Operation.PEARSON: "with fisher=False",
    Operation.SQUARES_WEIGHTS: "with aweights",
    Operation.TIMES_WEIGHT: "times the sum of the weights",
}


@functools.cache
def describe(operation: Operation) -> str:
    """In words, less the flags that follow from a rank's own piece."""
    shared = operation & ~(Operation.COUNTED | Operation.MASKED | Operation.OF_VECTORS)
    return " ".join(_WORDS.get(flag, str(flag.name).lower()) for flag in shared)
