"""The plan of a moving statistic, for windows of one length and for windows of time."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

from .. import _core
from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operands.output import Rounding
from .._operands.times import Timeline
from .._operation import Operation, describe, flagged
from .._ranks import Ranks
from .._typing import Array, DType, Rounded, Shape


class Windows(NamedTuple):
    operation: Operation
    axes: Shape
    reach: tuple[int, int]
    is_trimmed: bool
    rounding: Rounding
    dtype_was_given: bool
    taps: Array | None = None  # of a filter: a weight for each place

    @property
    def dtype(self) -> DType:
        return self.rounding.dtype

    def signature(self) -> str:
        options = self.rounding.describe_options()
        window = "from {} elements back to {} ahead".format(*self.reach)
        if self.taps is not None:
            window += f", window_weights {hashlib.sha256(self.taps.tobytes()).hexdigest()[:16]}"
        return f"{describe(self.operation)} of windows {window}{options}"

    def to_dtype(self, dtype: DType) -> Windows:
        return self._replace(rounding=self.rounding._replace(dtype=dtype))

    @in_default_mode  # or the engine may take a subnormal ddof for zero
    def apply(
        self,
        inputs: Inputs,
        first: int,
        count: int,
        out: Rounded | None,
        lengths: Array | None = None,
    ) -> Rounded:
        (axis,), own = self.axes, self.reach[0]
        back, ahead = (min(n, inputs.shape[axis]) for n in self.reach)
        return _core.slide(
            flagged(self.operation, False, False, inputs.is_masked),
            inputs.variables,
            inputs.weight_data,
            axis,
            inputs.selection(),
            self.rounding,
            out,
            (back + 1 + ahead, first + ahead, count),
            lengths,
            None if self.taps is None else self.taps[own - back : own + ahead + 1],
        )


class TimeWindows(NamedTuple):
    """Each output has a window of its own length, which ends with its element."""

    longest: Windows
    lengths: Array
    timeline: Timeline | None  # which a part of the outputs has no use for

    @classmethod
    def of(cls, windows: Windows, lengths: Array, timeline: Timeline | None) -> TimeWindows:
        return cls(windows._replace(reach=(int(lengths.max(initial=1)) - 1, 0)), lengths, timeline)

    @property
    def axes(self) -> Shape:
        return self.longest.axes

    @property
    def reach(self) -> tuple[int, int]:
        return self.longest.reach

    @property
    def is_trimmed(self) -> bool:
        return False

    @property
    def dtype(self) -> DType:
        return self.longest.dtype

    @property
    def dtype_was_given(self) -> bool:
        return self.longest.dtype_was_given

    def signature(self) -> str:
        window = self.timeline and self.timeline.window
        options = self.longest.rounding.describe_options()
        return f"{describe(self.longest.operation)} of windows of time {window}{options}"

    def to_dtype(self, dtype: DType) -> TimeWindows:
        return self._replace(longest=self.longest.to_dtype(dtype))

    def cut(self, start: int, stop: int) -> TimeWindows:
        return self.of(self.longest, self.lengths[start:stop], None)

    def across(self, ranks: Ranks, call: str) -> TimeWindows:
        assert self.timeline
        return self.of(self.longest, self.timeline.lengths_across(self.lengths, ranks, call), None)

    def apply(self, inputs: Inputs, first: int, count: int, out: Rounded | None) -> Rounded:
        return self.longest.apply(inputs, first, count, out, self.lengths)
