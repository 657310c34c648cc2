"""Products of matrices and tensors, with NumPy's rules for their axes."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TypeAlias, cast, overload

import numpy as np

from .. import _core
from .._operands.output import deliver
from .._operands.sparse_formats import is_sparse
from .._operation import Operation
from .._ranks import ALONE, ranks_of
from .._run import run_masked, run_plain
from .._typing import (
    Array,
    ArrayLike,
    Comm,
    DaskArray,
    DenseOrSparse,
    DTypeLike,
    Labelled,
    Lazy,
    Result,
    lazy_product_on_dask,
)
from .contraction import contract
from .inner_sums import FEW_TERMS
from .sparse_products import multiply_in_place, multiply_sparse
from .subscripts import Axes, of_dot, of_einsum, of_matmul, of_tensordot, split_arguments

_Sublist: TypeAlias = Sequence[object]  # integers and an ellipsis
_MOST_OPERANDS = 3  # the totals have the range of a product of three
_OF_VECTORS = (
    Operation.TOTAL | Operation.NARROW_INTEGERS | Operation.WEIGHTED | Operation.OF_VECTORS
)


@lazy_product_on_dask
def matmul(
    a: DenseOrSparse,
    b: DenseOrSparse,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Result:
    """The exact matrix product ``a @ b``, with each element rounded once.

    As in NumPy, the last two axes hold the matrices, any others broadcast, and a 1-D operand is a
    vector. A masked element leaves its terms out. One operand may be sparse: see
    :doc:`regridding`.

    :param comm: Each rank holds a piece of the summed axis, and all get the whole result.

    The other arguments are those of :func:`sum`.

    >>> efp.matmul([[1e16, 1, -1e16]], np.ones((3, 2)))
    array([[1., 1.]])
    """
    ranks = ranks_of(comm)
    if type(a) is type(b) is np.ndarray and ranks is ALONE and out is dtype is None:
        plain = _core.plain_product(of_matmul(a.ndim, b.ndim), FEW_TERMS, a, b)
        if plain is not None:
            return plain
    elif (
        ranks is ALONE
        and out is None
        and (rows := multiply_in_place(a, b, False, dtype)) is not None
    ):
        return rows
    with ranks:
        if is_sparse(a) or is_sparse(b):
            return multiply_sparse(a, b, False, dtype, out, ranks)
        return contract(of_matmul, (a, b), dtype, out, ranks)


@lazy_product_on_dask
def dot(
    a: DenseOrSparse, b: DenseOrSparse, out: Array | None = None, *, comm: Comm | None = None
) -> Result:
    """The exact dot product, rounded once. Neither operand is conjugated.

    As in NumPy, it sums over the last axis of ``a`` and the last but one of ``b``, or its only one.
    A scalar multiplies each element. The other arguments are those of :func:`matmul`.

    >>> efp.dot([1e200, 1.0, -1e200], [1e200, 3.0, 1e200])
    np.float64(3.0)
    """
    if out is None:
        plain: Result | None = run_plain(_OF_VECTORS, a, None, False, True, b, comm)
        if plain is None and type(a) is type(b) is np.ndarray and ranks_of(comm) is ALONE:
            plain = _core.plain_product(of_dot(a.ndim, b.ndim), FEW_TERMS, a, b)
        elif plain is None and ranks_of(comm) is ALONE:
            plain = multiply_in_place(a, b, True, None)
        if plain is not None:
            return plain
    with ranks_of(comm) as ranks:
        if out is None and (masked := run_masked(_OF_VECTORS, a, None, False, True, b, ranks)):
            return cast(Result, deliver(masked))
        if is_sparse(a) or is_sparse(b):
            return multiply_sparse(a, b, True, None, out, ranks)
        return contract(of_dot, (a, b), None, out, ranks)


@lazy_product_on_dask
def tensordot(
    a: ArrayLike,
    b: ArrayLike,
    axes: Axes = 2,
    *,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Result:
    """The exact sum of products over pairs of axes, rounded once.

    :param axes: A count, for the last axes of ``a`` and the first of ``b``; or a pair that has the
        axes of each. The result has the other axes of ``a``, and then those of ``b``.

    The other arguments are those of :func:`matmul`.

    >>> efp.tensordot([[1e16, 1], [1, -1e16]], np.ones((2, 2)))
    np.float64(2.0)
    """
    ranks = ranks_of(comm)
    if type(a) is type(b) is np.ndarray and ranks is ALONE and dtype is None:
        plain = _core.plain_product(of_tensordot(axes, a.ndim, b.ndim), FEW_TERMS, a, b)
        if plain is not None:
            return plain
    with ranks:
        return contract(functools.partial(of_tensordot, axes), (a, b), dtype, None, ranks)


@overload
def einsum(
    subscripts: str,
    *operands: Array,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    optimize: object = False,
    comm: Comm | None = None,
) -> Result: ...
@overload
def einsum(
    subscripts: str | ArrayLike | Labelled | Lazy,
    *operands: ArrayLike | Labelled | Lazy | _Sublist,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    optimize: object = False,
    comm: Comm | None = None,
) -> Result | DaskArray: ...
def einsum(
    subscripts: str | ArrayLike | Labelled | Lazy,
    *operands: ArrayLike | Labelled | Lazy | _Sublist,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    optimize: object = False,
    comm: Comm | None = None,
) -> Result | DaskArray:
    """The exact sum of products of up to three operands, rounded once.

    :param subscripts: As in ``numpy.einsum``, whose form with a list after each operand works too.
    :param optimize: Changes nothing, since every order gives the same result.
    :param comm: Each rank holds a piece of the summed axes, and all get the whole result.

    The other arguments are those of :func:`matmul`.

    >>> a = np.array([2.0**53 - 1, 2.0**53 - 2])
    >>> int(efp.einsum("i,i,i->", a, a, [1, -1])) - 2**54
    -4
    """
    with ranks_of(comm) as ranks:
        text, given = split_arguments(subscripts, operands)
        if len(given) > _MOST_OPERANDS:
            raise ValueError(
                f"einsum takes up to {_MOST_OPERANDS} operands, not {len(given)}; split it into "
                "several calls, each of which rounds once"
            )
        ndims = [x.ndim for x in given if type(x) is np.ndarray]
        if len(ndims) == len(given) and ranks is ALONE and out is dtype is None:
            plain = _core.plain_product(of_einsum(text, *ndims), FEW_TERMS, *given)
            if plain is not None:
                return plain
        return contract(functools.partial(of_einsum, text), given, dtype, out, ranks)
