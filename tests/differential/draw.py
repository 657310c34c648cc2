"""What the drawers share: a call under construction, and NumPy's rules for result dtypes."""

import dataclasses
import functools
import math
import warnings
from collections.abc import Callable

import generate
import numpy as np
import oracle

import efp

from .arguments import Operand
from .containers import mixed
from .expected import Expected, round_all

REAL = [dtype for dtype in generate.DTYPES if dtype[0] != "c"]
COMPLEX = ["c16", "c8"]


@dataclasses.dataclass
class Case:
    """A call, and what it must give."""

    name: str
    call: Callable
    shape: tuple[int, ...]  # of the data, which all operands lie along
    operands: dict[str, Operand]
    options: dict
    out: np.dtype | None
    expected: list[Expected]
    split_axes: tuple[int, ...]  # along which ranks may hold pieces
    # From a rank's slices of the data to its index in the result, if it gets only a part.
    part: Callable | None

    def __str__(self):
        operands = [
            f"{name}=<{'masked ' * (x.mask is not None)}{x.values.dtype} {x.form} {x.values.shape}>"
            for name, x in self.operands.items()
        ]
        options = [f"{name}={value!r}" for name, value in self.options.items()]
        out = [] if self.out is None else [f"out=<{self.out}>"]
        return f"{self.name}({', '.join(operands + options + out)})"


@functools.cache
def numpy_dtype(function, *dtypes):
    with warnings.catch_warnings(action="ignore"):
        return function(*(np.ones(2, dtype) for dtype in dtypes)).dtype


class Draw:
    """Each method draws some arguments of one call, and keeps track of the elements that count."""

    def __init__(self, rng, shape):
        self.rng, self.shape, self.ndim = rng, shape, len(shape)
        self.operands, self.options, self.out = {}, {}, None
        self.axes = tuple(range(self.ndim))  # the reduced ones
        self.kept = np.ones(shape, bool)
        self.is_masked = False
        self.members = None  # with by=, the elements of each group

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, choices):
        return generate.pick(self.rng, choices)

    def option(self, name, probability, choices, default=None):
        """Otherwise the option is left out of the call, as the short cuts need."""
        if self.chance(probability):
            self.options[name] = self.pick(choices)
        return self.options.get(name, default)

    def axis(self, default=None):
        axis = generate.axis(self.rng, self.ndim)
        if axis != default or self.chance(0.5):
            self.options["axis"] = axis
        if axis is not None:
            self.axes = np.lib.array_utils.normalize_axis_tuple(axis, self.ndim)
        return axis

    def keepdims(self):
        return self.option("keepdims", 0.25, [True, True, False])

    def add(self, name, values, axes=None, form="array"):
        """Make ``values`` an operand, perhaps masked. Returns them spread over the data."""
        axes = tuple(range(self.ndim - values.ndim, self.ndim)) if axes is None else axes
        mask = None
        if form == "array" and self.chance(0.13):
            mask = np.asarray(self.rng.random(values.shape) < self.pick([0, 0.3, 0.3, 0.9]))
        operand = self.operands[name] = Operand(values, axes, mask, form)
        if mask is not None:
            self.kept &= ~operand.spread(mask, self.shape)
            self.is_masked = True
        return operand.spread(values, self.shape)

    def values(self, shape, dtype):
        """Hard values. Some get one more poison, so that clean outputs lie beside spoilt ones."""
        values = generate.values(self.rng, shape, dtype)
        if values.ndim and self.chance(0.2):
            values = mixed(self.rng, values)
        if values.dtype.kind in "fc" and values.size and self.chance(0.15):
            values.flat[self.rng.integers(values.size)] = self.pick([np.nan, np.inf, -np.inf])
        return values

    def data(self, name="a", dtypes=generate.DTYPES):
        return self.add(name, self.values(self.shape, self.pick(dtypes)))

    def broadcastable(self, unclear_ndim=None):
        """A shape that broadcasts to the data's, with any number of axes but the unclear one."""
        shape = generate.broadcastable(self.rng, self.shape)
        ndim = int(self.rng.integers(self.ndim + 1)) if self.chance(0.2) else self.ndim
        return shape if ndim == unclear_ndim else shape[self.ndim - ndim :]

    def like(self, a, dtypes):
        """A dtype for a second operand. The kernels have loops of their own for equal ones."""
        return a.dtype if a.dtype.str[1:] in dtypes and self.chance(0.5) else self.pick(dtypes)

    def weights(self, a, dtypes=generate.DTYPES, probability=0.4, unclear_ndim=None):
        if not self.chance(probability):
            return None
        if unclear_ndim is None and len(self.axes) == 1 and self.axes != (self.ndim - 1,):
            unclear_ndim = 1
        shape = self.broadcastable(unclear_ndim)
        return self.add("weights", self.values(shape, self.like(a, dtypes)))

    def where(self):
        kind = self.rng.random()
        if kind < 0.2:
            condition = self.add("where", generate.values(self.rng, self.broadcastable(), "?"))
        elif kind < 0.3:
            size = math.prod(self.shape)
            edges = np.sort(self.rng.integers(size + 1, size=2 * self.rng.integers(6)))
            inside = np.searchsorted(edges, np.arange(size), "right") % 2 == 1
            condition = self.add("where", inside.reshape(self.shape), form="blocks")
        else:
            return
        self.kept &= condition

    def by(self):
        """Ids that are shuffled or in runs, along some of the axes, and some of them missing."""
        if (self.ndim and not self.axes) or not self.chance(0.3):
            return
        axes, count = tuple(sorted(self.axes)), self.pick([1, 2, 3, 3, 6])
        shape = tuple(self.shape[i] for i in axes)
        if self.chance(0.4):
            axes, shape = tuple(range(self.ndim)), generate.broadcastable(self.rng, self.shape)
        ids = np.array(self.rng.integers(-self.chance(0.4), count, size=shape))
        if self.chance(0.4):
            ids = np.sort(ids, None).reshape(shape)
        dtype = self.pick(["i8", "i8", "i4", "i1"] + ["u1", "u8"] * bool(ids.min(initial=0) == 0))
        mask = np.asarray(self.rng.random(shape) < 0.3) if self.chance(0.15) else None
        held = np.array(ids if mask is None else np.where(mask, 99, ids), dtype)
        operand = self.operands["by"] = Operand(held, axes, mask)
        ids = ids if mask is None else np.where(mask, -1, ids)
        needed = int(ids.max(initial=-1)) + 1
        groups = self.option("groups", 0.5 if self.kept.size else 1, [needed, needed + 1], needed)
        self.members = [operand.spread(ids, self.shape) == group for group in range(groups)]

    def each_output(self, compute, kept):
        """``compute(kept)`` has the kept axes. This adds those of the groups and of keepdims."""
        axes, keepdims = sorted(self.axes), self.options.get("keepdims")
        if self.members is None:
            return np.expand_dims(compute(kept), axes) if keepdims else np.asarray(compute(kept))
        parts = [compute(kept & member) for member in [*self.members, False]]
        whole = np.moveaxis(np.stack(parts)[:-1], 0, axes[0] if axes else 0)
        return np.expand_dims(whole, axes[1:]) if keepdims else whole

    def empty_outputs(self, counted, min_count=0):
        return self.each_output(lambda kept: kept.sum(self.axes) < max(min_count, 1), counted)

    def formats(self, natural, floating=False):
        """The dtypes that a result may be rounded to."""
        if natural.kind == "c":
            return COMPLEX
        return [*generate.FLOATS, *COMPLEX] if floating else generate.DTYPES

    def format(self, natural, floating=False, names=("dtype", "out")):
        """Draw ``dtype`` and ``out``, and return the format to round to: the narrower of them."""
        choices, named = self.formats(natural, floating), []
        if "dtype" in names and self.chance(0.2):
            named.append(np.dtype(self.option("dtype", 1, choices)))
            choices = [x for x in choices if np.dtype(x).kind == named[0].kind]
        elif self.chance(0.5):
            choices = [natural]
        if "out" in names and self.chance(0.25):
            self.out = np.dtype(self.pick(choices))
            named.append(self.out)
        return min(named, key=lambda dtype: dtype.itemsize, default=natural)

    def exact(self, name, a, weights=None, **options):
        """The oracle's values of a reduction over the drawn axes."""
        reduce = functools.partial(oracle.exact_reduction, name, a, self.axes, **options)
        return self.each_output(lambda kept: reduce(weights=weights, where=kept), self.kept)

    def reduced(self, name, a, dtype, weights=None, **options):
        """The expected result of a reduction, masked where nothing contributes."""
        exact, mask = self.exact(name, a, weights, **options), None
        min_count, is_named = options.get("min_count", 0), "dtype" in self.options
        if self.is_masked or (min_count and dtype.kind in "biu" and not is_named):
            counted = self.kept & (a == a) if name.startswith("nan") else self.kept
            mask = self.empty_outputs(counted, min_count)
        return round_all(exact, dtype, mask)

    def case(self, name, *expected, call=None, split_axes=None, part=None):
        return Case(
            name,
            call or getattr(efp, name),
            self.shape,
            self.operands,
            self.options,
            self.out,
            list(expected),
            self.axes if split_axes is None else split_axes,
            part,
        )
