"""Runs a plan on arrays in this process."""

import math
from typing import Any, cast

from .._operands.inputs import Inputs
from .._operands.output import check_out, deliver, writable_in_place
from .._plan import Plan, ScanPlan, result_shape
from .._totals.partial import PartialTotals
from .._typing import Array, Rounded
from .slabs import cut_slabs, join_slabs

_SLAB_OUTPUTS = 1 << 14


def compute(plan: Plan[Any], inputs: Inputs, target: Array | None = None) -> object:
    direct = getattr(plan, "direct", None)
    return direct(inputs, target) if direct else plan.finish(plan.partial(inputs))


def finish_in_slabs(plan: Plan[PartialTotals], inputs: Inputs) -> Rounded:
    """For a plan that cannot do without totals. They are kept for few outputs at a time."""
    layout, shape = plan.layout, inputs.shape
    if math.prod(result_shape(layout, shape)) <= _SLAB_OUTPUTS:
        return cast(Rounded, plan.finish(plan.partial(inputs)))
    slabs = cut_slabs(layout, shape, _SLAB_OUTPUTS, getattr(plan, "sides", ()))
    parts = ((slab, plan.finish(plan.partial(inputs.cut(slab)))) for slab in slabs)
    return cast(Rounded, join_slabs(layout, shape, parts))


def reduce(plan: Plan[Any], inputs: Inputs, out: Array | None) -> object:
    if out is None:
        return deliver(compute(plan, inputs))
    check_out(out, result_shape(plan.layout, inputs.shape))
    return deliver(compute(plan, inputs, writable_in_place(out, plan.dtype, inputs)), out)


def scan(plan: ScanPlan[Any], inputs: Inputs, out: Array | None) -> object:
    if out is None:
        return deliver(plan.apply(inputs, None, None))
    check_out(out, plan.shape_for(inputs.shape))
    return deliver(plan.apply(inputs, None, writable_in_place(out, plan.dtype, inputs)), out)
