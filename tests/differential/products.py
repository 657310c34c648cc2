"""The drawers for products of matrices and tensors.

The data of a case has all axes of the product: first those of the result, and then the summed ones.
"""

import math
import string

import generate
import numpy as np
import product_oracle

import efp

from .arguments import Operand
from .draw import Draw
from .expected import round_all

LONGEST = 33
TERMS_PER_ELEMENT = 10  # of the shape that the seed drew


def lengths_for(draw, count, terms_per_element=TERMS_PER_ELEMENT):
    """Mostly two or more, so that the blocked product can take them."""
    room, lengths = max(math.prod(draw.shape), 12) * terms_per_element, []
    for left in range(count, 0, -1):
        longest = min(room ** (1 / left) * draw.pick([1, 1, 1.5, 3]), room, LONGEST)
        length = max(2, round(longest * draw.rng.uniform(0.5, 1)))
        lengths.append(draw.pick([0, 1, 1, 1]) if draw.chance(0.08) else length)
        room = max(room / max(lengths[-1], 1), 1)
    return tuple(int(n) for n in draw.rng.permutation(lengths))


def _places(shape, chosen):
    """Each element's number among the chosen axes."""
    own = [length if is_chosen else 1 for length, is_chosen in zip(shape, chosen, strict=True)]
    return np.broadcast_to(np.arange(math.prod(own)).reshape(own), shape), math.prod(own)


def _near_ties(draw, steps, dtype, factors):
    """Products have a bit or two more than the dtype, and those of one step add a hair."""
    bits = (np.finfo(dtype).nmant + draw.pick([1, 2, 3])) // factors + 1
    values = np.ldexp(draw.rng.integers(1 - 2**bits, 2**bits, steps.shape), -bits)
    hair = draw.pick([0, 2.0 ** -int(draw.rng.integers(2 * bits, 6 * bits))])
    return np.where(steps == 1, values * hair, np.where(steps > 5, 0, values))


def draw_style(draw):
    return draw.pick(["any"] * 5 + ["normal", "orthogonal", "banded", "whole", "wide", "ties"] * 2)


def styled(draw, style, shape, is_summed, dtype, factors=2):
    """Values whose products with others of the style cancel, vanish or tie."""
    dtype = np.dtype(dtype)
    if style == "any" or dtype.kind not in "fc":
        return draw.values(shape, dtype)
    (steps, depth), (lines, _) = (
        _places(shape, is_summed),
        _places(shape, [not x for x in is_summed]),
    )

    def part():
        normal = draw.rng.standard_normal(shape)
        return {
            "normal": lambda: normal + draw.pick([0, 0, 288]),
            "orthogonal": lambda: np.cos(np.pi * (steps + 0.5) * lines / max(depth, 1)),
            "banded": lambda: normal * (abs(steps - lines) <= draw.pick([0, 1, 2])),
            "whole": lambda: np.rint(normal * draw.pick([0.6, 3, 100])),
            "wide": lambda: normal * 2.0 ** (draw.rng.uniform(-0.3, 0.3, shape) * info.maxexp),
            "ties": lambda: _near_ties(draw, steps, dtype, factors),
        }[style]()

    info = np.finfo(dtype)
    values = np.array(part() + 1j * part() if dtype.kind == "c" else part(), dtype)
    if values.size and draw.chance(0.1):
        values.flat[draw.rng.integers(values.size)] = draw.pick([np.nan, np.inf, -np.inf])
    return values


def _spread(array, term, ndim):
    """With an axis for each of the product's, and only the diagonal where one is repeated."""
    lengths = dict(zip(term, array.shape, strict=True))
    grid = np.indices([lengths.get(axis, 1) for axis in range(ndim)])
    return np.reshape(array[tuple(grid[axis] for axis in term)], grid.shape[1:])


def _product(draw, terms, kept, broadcasts, formats):
    """Draws the operands ``a``, ``b`` and so on. Returns the new draw, and what it expects."""
    ndim = len({axis for term in terms for axis in term})
    draw = Draw(draw.rng, lengths_for(draw, ndim))
    draw.axes, style, factors = tuple(range(kept, ndim)), draw_style(draw), []
    dtype = draw.pick(generate.DTYPES if style == "any" else [*generate.FLOATS, "c16"])
    whole = [draw.pick([n for n, x in enumerate(terms) if axis in x]) for axis in range(ndim)]
    for number, term in enumerate(terms):
        thin = [i for i in range(broadcasts) if whole[i] != number and draw.chance(0.15)]
        shape = tuple(1 if axis in thin else draw.shape[axis] for axis in term)
        own = dtype if draw.chance(0.7) else draw.pick(generate.DTYPES)
        values = styled(draw, style, shape, [axis >= kept for axis in term], own, len(terms))
        mask = None
        if draw.chance(0.1):
            mask = np.asarray(draw.rng.random(shape) < draw.pick([0, 0.3, 0.3, 0.9]))
            draw.kept &= ~_spread(mask, term, ndim)
            draw.is_masked = True
        draw.operands["abc"[number]] = Operand(values, tuple(term), mask)
        factors.append(_spread(values, term, ndim))
    dtype = draw.format(np.result_type(*factors), names=formats)
    mask = draw.empty_outputs(draw.kept) if draw.is_masked else None
    return draw, round_all(product_oracle.exact(factors, draw.kept, draw.axes), dtype, mask)


def matmul(draw):
    has_rows, has_columns = draw.chance(0.85), draw.chance(0.85)
    stack = list(range(draw.pick([0, 0, 0, 1, 1, 2]) * (has_rows or has_columns)))
    kept = len(stack) + has_rows + has_columns
    stacks = draw.pick([(stack, stack), (stack, stack[1:]), (stack[1:], stack)])
    a = [*(stacks[0] if has_columns else stack), len(stack), kept] if has_rows else [kept]
    b = [*(stacks[1] if has_rows else stack), kept, kept - 1] if has_columns else [kept]
    draw, expected = _product(draw, [a, b], kept, len(stack), ["dtype", "out"])
    return draw.case("matmul", expected)


def dot(draw):
    first, second = (draw.pick([0, 1, 2, 2, 2, 2, 3]) for _ in range(2))
    summed = int(first > 0 and second > 0)
    kept = first + second - 2 * summed
    a, b = list(range(first - summed)), list(range(first - summed, kept))
    if summed:
        a.append(kept)
        b.insert(max(second - 2, 0), kept)
    draw, expected = _product(draw, [a, b], kept, 0, ["out"])
    return draw.case("dot of arrays", expected, call=efp.dot)


def tensordot(draw):
    rows, columns, depth = (draw.pick([0, 1, 1, 1, 2]) for _ in range(3))
    kept = rows + columns
    summed = list(range(kept, kept + depth))
    a, b, axes = [*range(rows), *summed], [*summed, *range(rows, kept)], depth
    if draw.chance(0.7):
        a, b = list(range(rows)), list(range(rows, kept))
        for term in (a, b):
            for axis in summed:
                term.insert(draw.rng.integers(len(term) + 1), axis)
        axes = [[term.index(i) - len(term) * draw.chance(0.3) for i in summed] for term in (a, b)]
        axes = [x[0] if depth == 1 and draw.chance(0.5) else x for x in axes]
    draw, expected = _product(draw, [a, b], kept, 0, ["dtype"])
    draw.options |= {} if axes == 2 else {"axes": axes}
    return draw.case("tensordot", expected)


def _terms_for_einsum(draw):
    """The axes of each operand, how many the result keeps, and how many an ellipsis has."""
    count, ndim = draw.pick([1, 2, 2, 3, 3, 3]), draw.pick([0, 1, 2, 2, 3, 3, 3, 4, 4, 5])
    if count == 3 and draw.chance(0.3):  # a weighted product of matrices, or a chain of them
        terms = draw.pick([[[0, 2], [2], [2, 1]], [[0, 2], [2, 3], [3, 1]]])
        return [terms[n] for n in draw.rng.permutation(3)], 2, 0
    kept = int(draw.rng.integers(ndim + 1))
    stack = int(draw.rng.integers(kept + 1)) * draw.chance(0.4)
    terms = [[i for i in range(stack, ndim) if draw.chance(0.55)] for _ in range(count)]
    for axis in set(range(stack, ndim)).difference(*terms):
        draw.pick(terms).append(axis)
    whole = draw.rng.integers(count)
    for number, term in enumerate(terms):
        term += [
            draw.pick(term) for _ in range(draw.pick([0] * 8 + [1, 1, 2]) * (0 < len(term) < 3))
        ]
        draw.rng.shuffle(term)
        place = draw.rng.integers(len(term) + 1)
        term[place:place] = range(0 if number == whole else draw.rng.integers(stack + 1), stack)
    return terms, kept, stack


def einsum(draw):
    terms, kept, stack = _terms_for_einsum(draw)
    ndim = len({axis for term in terms for axis in term})
    draw, expected = _product(draw, terms, kept, ndim, ["dtype", "out"])
    draw.option("optimize", 0.1, [True, "greedy"])
    counts = [sum(term.count(axis) for term in terms) for axis in range(ndim)]
    is_implicit = all((counts[i] == 1) == (i < kept) for i in range(stack, ndim))
    is_implicit &= draw.chance(0.7)
    letters = draw.rng.choice(52, ndim, replace=False).tolist()
    letters[stack:kept] = sorted(letters[stack:kept]) if is_implicit else letters[stack:kept]

    def sublist(term):
        own = [letters[i] if i >= stack else ... for i in term if i >= stack - 1]
        return own if ... in own or draw.chance(0.8) else [*own, ...]

    sublists = [sublist(term) for term in terms] + [sublist(range(kept))] * (not is_implicit)
    alphabet = string.ascii_uppercase + string.ascii_lowercase
    words = ["".join("..." if i is ... else alphabet[i] for i in own) for own in sublists]
    text = " -> ".join([",".join(words[: len(terms)]), *words[len(terms) :]])
    has_lists = draw.chance(0.2)

    def call(**arguments):
        operands = [arguments.pop(name) for name in "abc"[: len(terms)]]
        pairs = [item for pair in zip(operands, sublists, strict=False) for item in pair]
        given = [*pairs, *sublists[len(terms) :]] if has_lists else [text, *operands]
        return efp.einsum(*given, **arguments)

    return draw.case(f"einsum {text!r}", expected, call=call)


DRAWERS = [matmul, dot, tensordot, einsum, einsum]
