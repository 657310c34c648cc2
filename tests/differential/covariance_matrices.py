"""The drawer for cov and corrcoef. The axes of a case are the variables of each array, and the
observations."""

import generate
import numpy as np
import product_oracle

from .arguments import Operand
from .draw import COMPLEX, REAL, Draw
from .expected import round_all
from .products import draw_style, lengths_for, styled

OBSERVATIONS = 2


def _mask(draw, shape):
    if not draw.chance(0.1):
        return None
    draw.is_masked = True
    return draw.rng.random(shape) < draw.pick([0, 0.3, 0.3, 0.9])


def _variables(draw, name, axis, style, dtype, rowvar):
    """Returns the rows, and the observations of each that count."""
    shape = draw.shape[axis], draw.shape[OBSERVATIONS]
    values, mask = styled(draw, style, shape, [False, True], dtype), _mask(draw, shape)
    if values.dtype.kind in "fc" and draw.chance(0.3 if draw.options.get("skipna") else 0.02):
        values[draw.rng.random(shape) < 0.2] = np.nan
    if len(values) > 1 and draw.chance(0.2):
        values[-1] = values[0] if draw.chance(0.7) else values[-1, :1]
    kept = np.ones(shape, bool) if mask is None else ~mask
    if draw.options.get("skipna"):
        kept &= values == values
    axes, lay = ((axis, OBSERVATIONS), np.array) if rowvar else ((OBSERVATIONS, axis), np.transpose)
    if len(values) == 1 and draw.chance(0.7):
        axes, lay = (OBSERVATIONS,), np.ravel
    draw.operands[name] = Operand(lay(values), axes, None if mask is None else lay(mask))
    return values, kept


def _weights(draw, name):
    shape, dtype = draw.shape[OBSERVATIONS:], np.dtype(draw.pick(REAL))
    values = draw.values(shape, dtype) if draw.chance(0.4) else draw.rng.random(shape) * 4
    if values.dtype.kind == "i":
        values = np.maximum(values, ~values)
    if values.dtype.kind == "f":
        values = np.abs(values)
        values = np.rint(np.where(values == values, values, 0)) if name == "fweights" else values
    mask = _mask(draw, shape)
    draw.operands[name] = Operand(values, (OBSERVATIONS,), mask)
    return values, True if mask is None else ~mask


def covariance_matrix(draw):
    name, has_y = draw.pick(["cov", "cov", "corrcoef"]), draw.chance(0.3)
    rows, columns, depth = lengths_for(draw, 3, 4)
    first, second = ((rows + 1) // 2, (columns + 1) // 2) if has_y else (rows, 1)
    draw, style = Draw(draw.rng, (first, second, depth)), draw_style(draw)
    draw.axes = (OBSERVATIONS,)
    rowvar = draw.option("rowvar", 0.5, [False, False, True], True)
    draw.option("skipna", 0.4, [True, True, True, False])
    dtype = draw.pick(generate.DTYPES if style == "any" else [*generate.FLOATS, "c16"])
    arrays = [_variables(draw, "m" if name == "cov" else "x", 0, style, dtype, rowvar)]
    if has_y:
        dtype = dtype if draw.chance(0.6) else draw.pick(generate.DTYPES)
        arrays.append(_variables(draw, "y", 1, style, dtype, rowvar))
    kept = np.concatenate([own for _, own in arrays])
    kind, weights, ddof = "correlation", None, 0
    if name == "cov":
        kind = draw.pick(["fweights", "aweights"]) if draw.chance(0.4) else None
        weights, counts = _weights(draw, kind) if kind else (None, True)
        kept &= counts
        bias = draw.option("bias", 0.25, [True, True, False], False)
        ddof = draw.option("ddof", 0.25, [0, 1, 2, 2.0, -1, 7], int(not bias))
    natural = np.result_type(float, *(values for values, _ in arrays))
    dtype = draw.option("dtype", 0.25, COMPLEX + generate.FLOATS * (natural.kind != "c"), natural)
    variables = [row for values, _ in arrays for row in values]
    exact = product_oracle.exact_covariances(variables, kept, weights, ddof, kind=kind)
    mask = ~(kept[:, None] & kept).any(2) if draw.is_masked else None
    expected = round_all(exact, dtype, mask)
    return draw.case(name, expected.part((0, 0, ...)) if len(variables) == 1 else expected)


DRAWERS = [covariance_matrix] * 2
