"""Runs a plan on arrays in this process."""

from typing import Any

from .._operands.inputs import Inputs
from .._operands.output import check_out, deliver, writable_in_place
from .._plan import Plan, ScanPlan, result_shape
from .._typing import Array


def compute(plan: Plan[Any], inputs: Inputs, target: Array | None = None) -> object:
    direct = getattr(plan, "direct", None)
    return direct(inputs, target) if direct else plan.finish(plan.partial(inputs))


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
