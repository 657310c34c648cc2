"""Products of matrices, and the other sums that ``einsum`` writes."""

import math
from functools import partial

import numbagg
import numpy as np

import efp

WIDEST = 300  # of a result's side, so that a row takes seconds at most


def matrix_product(name, x, axis, rng):
    """The peer is a BLAS, which has no masks."""
    x = np.ma.filled(x, 0)
    draw = partial(rng.standard_normal, dtype=x.dtype.name)
    columns = round(WIDEST ** rng.random())
    if name == "matmul":
        arguments = x.reshape(-1, x.shape[-1]), draw((x.shape[-1], min(columns, x.shape[-1])))
    elif name == "tensordot":
        axes = max(1, x.ndim - 1)
        arguments = x, draw((*x.shape[-axes:], min(columns, len(x)))), axes
    else:
        side = min(int(rng.integers(2, 17)), math.isqrt(x.size))
        stack = x.ravel()[: x.size - x.size % side**2].reshape(-1, side, side)
        arguments = stack, draw(stack.shape)
    return {m.__name__: partial(getattr(m, name.split()[0]), *arguments) for m in (efp, np)}


def covariance_matrix(name, x, axis, rng):
    """Each variable is a column."""
    x = np.ma.filled(x, np.nan)
    variables = min(round(WIDEST ** rng.random()), math.isqrt(x.size))
    table = x.ravel()[: x.size - x.size % variables].reshape(-1, variables)
    function = name.split()[0]
    own = partial(getattr(efp, function), table, rowvar=False, skipna="skipna" in name)
    if "skipna" not in name:
        return {"efp": own, "numpy": partial(getattr(np, function), table, rowvar=False)}
    rows = np.ascontiguousarray(table.T, float if x.dtype.kind == "i" else x.dtype.name)
    return {"efp": own, "numpy": partial(numbagg.nancorrmatrix, rows)}


def contraction(name, x, axis, rng):
    """A sum of products of one to three operands, with weights that lack the first axis."""
    x, letters = np.ma.filled(x, 0), "ijk"[: x.ndim]
    draw = partial(rng.random, dtype=x.dtype.name)
    count = rng.integers(1, 4)
    operands = [x, draw(x.shape), draw(x.shape[1:] or x.shape)][:count]
    kept = "" if axis is None else letters.replace(letters[axis], "")
    subscripts = ",".join([letters, letters, letters[1:] or letters][:count]) + "->" + kept
    return {m.__name__: partial(m.einsum, subscripts, *operands) for m in (efp, np)}
