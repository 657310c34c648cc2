"""Windows that reach beyond one piece, into halos: the nearest elements of the other pieces."""

import itertools
from collections.abc import Sequence

import numpy as np

from .._operands.convert import Operand, concatenated
from .._operands.inputs import Inputs
from .._plan import WindowPlan
from .._typing import Array, Rounded

_JOINED_WINDOWS = 4  # a piece of fewer windows is copied whole, and not only at its edges


def _along(axis: int, ndim: int, start: int, stop: int) -> tuple[slice, ...]:
    return tuple(slice(start, stop) if i == axis else slice(None) for i in range(ndim))


def _part(inputs: Inputs, axis: int, start: int, stop: int) -> Inputs:
    start = max(start, 0)
    index = _along(axis, len(inputs.shape), start, max(start, stop))
    values = inputs.values.rearranged(lambda array: array[index])  # even from an axis of one
    return inputs.cut(index)._replace(values=values, source=None)


def halo(inputs: Inputs, axis: int, start: int, stop: int) -> Inputs | None:
    """A copy of those elements from ``start`` to ``stop`` that the piece has, if it has any."""
    if max(start, 0) >= min(stop, inputs.shape[axis]):
        return None
    return _joined([_part(inputs, axis, start, stop)], axis)


def _joined(parts: list[Inputs], axis: int) -> Inputs:
    def spread(arrays: Sequence[Array | bool | None]) -> Operand:
        pairs = zip(arrays, parts, strict=True)
        return Operand(concatenated([np.broadcast_to(a, x.shape) for a, x in pairs], axis))  # type: ignore[arg-type]

    kept = [x.kept() for x in parts]
    return Inputs(
        spread([x.values.data for x in parts])._replace(
            mask=False if any(x.is_masked for x in parts) else None
        ),
        None if parts[0].weights is None else spread([x.weight_data for x in parts]),
        None if all(x is True for x in kept) else spread(kept),
        spread([x.operands["covariate"].data for x in parts]) if parts[0].covariate else None,
        dtypes=parts[0].dtypes,
    )


def plan_for(plan: WindowPlan, start: int, stop: int) -> WindowPlan:
    """The plan for some of the outputs."""
    cut = getattr(plan, "cut", None)
    return cut(start, stop) if cut else plan


def apply_between(
    plan: WindowPlan, before: Sequence[Inputs], own: Inputs, after: Sequence[Inputs]
) -> Rounded:
    """The outputs at the elements of ``own``. The halos are in order, and each has elements."""
    (axis,), (back, ahead) = plan.axes, plan.reach
    pieces, length = [*before, own, *after], own.shape[axis]
    lengths = [x.shape[axis] for x in pieces]
    offset = sum(lengths[: len(before)])
    first = min(max(back - offset, 0), length) if plan.is_trimmed else 0
    is_masked = any(x.is_masked for x in pieces)
    if len(pieces) == 1 or first == length:
        return plan.apply(own.as_masked() if is_masked else own, first, length - first, None)
    starts = list(itertools.accumulate(lengths, initial=-offset))[:-1]

    def apply(start: int, stop: int, out: Rounded | None) -> Rounded:
        low, high = max(start - back, -offset), stop + ahead
        parts = [_part(x, axis, low - at, high - at) for x, at in zip(pieces, starts, strict=True)]
        parts = [x for x in parts if x.shape[axis]]
        inputs = parts[0] if len(parts) == 1 else _joined(parts, axis)
        return plan_for(plan, start, stop).apply(
            inputs.as_masked() if is_masked else inputs, start - low, stop - start, out
        )

    if length < _JOINED_WINDOWS * (back + ahead + 1):
        return apply(first, length, None)
    shape = (*own.shape[:axis], length - first, *own.shape[axis + 1 :])
    values = np.empty(shape, plan.dtype, "F" if own.values.data.flags.fnc else "C")
    empty = np.empty_like(values, bool) if is_masked else None
    for start, stop in itertools.pairwise(sorted({first, back, length - ahead, length})):
        index = _along(axis, len(shape), start - first, stop - first)
        apply(start, stop, values[index] if empty is None else (values[index], empty[index]))
    return values if empty is None else (values, empty)
