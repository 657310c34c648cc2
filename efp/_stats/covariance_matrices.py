"""Matrices of covariances and correlations, with NumPy's rules for their arguments."""

from __future__ import annotations

import itertools
import math

import numpy as np

from .. import _core
from .._operands.convert import Operand, number, operand
from .._operands.factors import matched_factors
from .._operands.inputs import Inputs
from .._operands.output import make_rounding
from .._operation import Operation, flagged
from .._ranks import AnyRanks, ranks_of
from .._run import concatenate_results, run
from .._shapes import UNKNOWN, same_shape
from .._typing import Array, ArrayLike, Comm, DaskArray, DType, DTypeLike, Result, Shape
from .covariance_plan import Covariances
from .factor_sums import parts_of, spread_values
from .reduction_plan import Reduction

_OBSERVATIONS = 2  # the number of their axis. The variables of the two arrays have 0 and 1


def _term(ndim: int, variables: int, rowvar: bool, name: str) -> Shape:
    if ndim > 2:
        raise ValueError(
            f"{name} has more than 2 dimensions; reshape it to variables by observations, or for a "
            "map use efp.covariance or efp.correlation with axis="
        )
    if ndim < 2:
        return (_OBSERVATIONS,) * ndim
    return (variables, _OBSERVATIONS) if rowvar else (_OBSERVATIONS, variables)


def _by_rows(x: Operand, term: Shape) -> Operand:
    if len(term) == 2:
        return x.rearranged(np.transpose) if term[0] == _OBSERVATIONS else x
    return x.rearranged(lambda array: array[(None,) * (2 - len(term))])


def _read(
    arrays: dict[str, ArrayLike], rowvar: bool, weights: dict[str, ArrayLike]
) -> tuple[list[Operand], Operand | None, str]:
    """Each array with a row for each variable, the weights as one such row, and the labels."""
    given = [*arrays.values(), *weights.values()]
    found = [operand(x, True) for x in given]
    terms = [_term(found[n].data.ndim, n, rowvar, name) for n, name in enumerate(arrays)]
    if len(terms) == 2 and found[1].data.shape[:1] == (1,):
        observations = _by_rows(found[0], terms[0]).data.shape[1]
        if observations != 1:  # as in NumPy, a y of one row is then one variable
            terms[1] = _term(found[1].data.ndim, 1, True, "y")
    for name in weights:
        if found[-1].data.ndim != 1:
            raise RuntimeError(f"{name} must be 1-D, not of shape {found[-1].data.shape}")
        if found[-1].data.dtype.kind == "c":
            raise TypeError(f"{name} must be real, not of dtype {found[-1].data.dtype}")
        terms.append((_OBSERVATIONS,))
    labels = ""
    if any(type(x) is not np.ndarray for x in given):
        found, labels = matched_factors(given, found, terms, _OBSERVATIONS)
    rows = list(map(_by_rows, found, terms))
    for name, x in zip([*arrays, *weights], rows, strict=True):
        _core.default_dtype(Operation.TOTAL, x.data.dtype)  # which refuses what efp cannot sum
        if not same_shape(x.data.shape[1:], rows[0].data.shape[1:]):
            raise (RuntimeError if name in weights else ValueError)(
                f"there are {rows[0].data.shape[1]} observations, but {name} has {x.data.shape[1]}"
                + UNKNOWN * math.isnan(rows[0].data.shape[1] + x.data.shape[1])
            )
    return rows[: len(arrays)], rows[-1] if weights else None, labels


def _agreed_dtype(arrays: list[Operand], dtype: DTypeLike | None, ranks: AnyRanks) -> DType:
    """It decides what is summed, so an empty piece must learn it first."""
    natural = np.result_type(float, *(x.data.dtype for x in arrays))
    named = natural if dtype is None else np.dtype(dtype)
    if named.kind not in "fc":
        raise TypeError(f"covariances need a floating dtype, not {named}")
    if natural.kind == "c" and named.kind != "c":
        raise TypeError(
            f"rounding a complex result to {named} would drop its imaginary part; take .real of "
            "the result"
        )
    named = _core.default_dtype(Operation.TOTAL, named)
    votes = dtype is not None or any(x.data.size > 0 for x in arrays)
    call = f"covariances of {len(arrays)} arrays"
    return ranks.exchange(call, dtype=named, votes_on_dtype=votes)[0]


def _matrix(
    form: Operation,
    arrays: dict[str, ArrayLike],
    rowvar: bool,
    weights: dict[str, ArrayLike],
    ddof: float,
    dtype: DTypeLike | None,
    skipna: bool,
    ranks: AnyRanks,
) -> Result:
    """Two arrays give four blocks, so that neither is copied or cast."""
    variables, factors, labels = _read(arrays, bool(rowvar), weights)
    if any(x.mask is not None or np.ma.isMA(getattr(x.data, "_meta", None)) for x in variables):
        variables = [x._replace(mask=False) if x.mask is None else x for x in variables]
    if factors is not None:
        factors = factors.rearranged(lambda array: array[None])
    rounding = make_rounding(_agreed_dtype(variables, dtype, ranks), ddof)
    if rounding.dtype.kind != "c":  # a complex piece is then empty, and was outvoted
        variables = [parts_of(x)[0][1] for x in variables]
    operation = flagged(form | Operation.SKIP_NAN if skipna else form, bool(weights))
    if "aweights" in weights and rounding.ddof != 0:
        operation |= Operation.SQUARES_WEIGHTS
    whole = Reduction(operation, 3, (_OBSERVATIONS,), False, rounding, True)
    plan = Covariances(whole, "".join(weights), labels)

    def block(rows: Operand, columns: Operand, is_last: bool) -> Array:
        shape = len(rows.data), *columns.data.shape
        values = rows.rearranged(lambda array: array[:, None])
        covariate = columns.rearranged(lambda array: array[None])
        inputs = Inputs(values, factors, None, covariate, (rounding.dtype,))
        result: Array = run(plan, spread_values(inputs, shape), ranks, None, is_last)
        return result

    blocks: dict[tuple[int, int], Array] = {}
    numbers = range(len(variables))
    for i, j in itertools.product(numbers, numbers):
        is_known = i > j and rounding.dtype.kind != "c"
        is_last = i == j == numbers[-1]
        blocks[i, j] = blocks[j, i].T if is_known else block(variables[i], variables[j], is_last)
    matrix = blocks[0, 0]
    if len(variables) > 1:
        halves = [concatenate_results([blocks[i, 0], blocks[i, 1]], 1) for i in numbers]
        matrix = concatenate_results(halves, 0)
    return matrix[0, 0] if matrix.shape == (1, 1) else matrix


def _named(**given: ArrayLike | None) -> dict[str, ArrayLike]:
    return {name: x for name, x in given.items() if x is not None}


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    skipna: bool = False,
    comm: Comm | None = None,
) -> Result | DaskArray:
    """The exact covariance matrix, with each element rounded once.

    For real data, ``cov(m)[i, j]`` is :func:`covariance` of ``m[i]`` and ``m[j]`` with ``ddof=1``.
    Of complex data, the second is conjugated. One variable gives a scalar.

    :param m: A row for each variable, and a column for each observation.
    :param y: More variables, with the same observations.
    :param rowvar: If false, the variables are the columns.
    :param bias: Makes the default of ``ddof`` 0, where it is otherwise 1.
    :param fweights: How often each observation occurs. The divisor is ``sum(w) - ddof``.
    :param aweights: In place of those, any weights that are not negative. The divisor is
        ``sum(w) - ddof * sum(w**2) / sum(w)``.
    :param dtype: The format to round to; by default float64, or complex128.
    :param skipna: Each element uses the observations in which neither of its variables is NaN.
        Masked values are always left out in that way.
    :param comm: Each rank holds some of the observations, and all get the whole result.

    >>> efp.cov([[1, 2, 3], [1e16, 1e16 + 2, 1e16 + 4]])
    array([[1., 2.],
           [2., 4.]])
    """
    with ranks_of(comm) as ranks:
        freedom = int(not bias) if ddof is None else number(ddof, "ddof")
        if isinstance(freedom, complex) or freedom != int(freedom):
            raise ValueError(f"ddof must be an integer, not {ddof}")
        weights = _named(fweights=fweights, aweights=aweights)
        if len(weights) > 1:
            raise ValueError(
                "give fweights or aweights, but not both; to combine them, repeat the "
                "observations and aweights with numpy.repeat"
            )
        arrays = {"m": m} | _named(y=y)
        return _matrix(Operation.COVARIANCE, arrays, rowvar, weights, freedom, dtype, skipna, ranks)


def corrcoef(
    x: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    *,
    dtype: DTypeLike | None = None,
    skipna: bool = False,
    comm: Comm | None = None,
) -> Result | DaskArray:
    """The exact matrix of Pearson's correlations, with each element rounded once.

    For real data, ``corrcoef(x)[i, j]`` is :func:`correlation` of ``x[i]`` and ``x[j]``. It is
    never outside [-1, 1], and is NaN if either is constant. The arguments are those of :func:`cov`.

    >>> efp.corrcoef([[0, 1], [2.7, 2.7 + 3 * 2**-51]])
    array([[1., 1.],
           [1., 1.]])
    """
    with ranks_of(comm) as ranks:
        arrays = {"x": x} | _named(y=y)
        return _matrix(Operation.CORRELATION, arrays, rowvar, {}, 0, dtype, skipna, ranks)
