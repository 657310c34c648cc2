"""Checks of matrix products against the oracle, which several files of tests share."""

import numpy as np
import oracle
import product_oracle

import efp


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def rounded(exact, dtype):
    values = [oracle.rounded(parts, dtype) for parts in exact.ravel()]
    return np.array(values, dtype).reshape(exact.shape)


def check_product(a, b, dtype=None):
    factors = [a[..., None], b[..., None, :, :]]
    kept = np.ones(np.broadcast_shapes(*(x.shape for x in factors)), bool)
    found = efp.matmul(a, b, dtype=dtype)
    exact = product_oracle.exact(factors, kept, (kept.ndim - 2,))
    oracle.assert_same_bits(found, rounded(exact, found.dtype))


def check_covariances(rows, dtype=float, skipna=False):
    kept = ~np.isnan(rows) if skipna else np.ones(rows.shape, bool)
    exact = product_oracle.exact_covariances(rows, kept, ddof=1)
    oracle.assert_same_bits(efp.cov(rows, dtype=dtype, skipna=skipna), rounded(exact, dtype))
