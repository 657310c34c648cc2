"""In the accessor, a null or a masked element is missing, as NaN is."""

import itertools

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from datasets import METHODS
from oracle import assert_same_bits

import efp.xarray  # noqa: F401


def test_nullable_variables_are_reduced():
    frame = pd.DataFrame({"f": pd.array([1, None, 3], "Float64")})
    assert xr.Dataset.from_dataframe(frame).efp.mean()["f"] == 2


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "Float32", "int64[pyarrow]", "boolean"])
@pytest.mark.parametrize("name", [*METHODS, "cumsum"])
def test_a_null_is_missing_as_nan_is(dtype, name):
    plain = xr.DataArray([1, np.nan, 0, 1], dims="x")
    nullable = xr.DataArray(pd.array([1, None, 0, 1], dtype), dims="x")
    options = [{}, {"weights": xr.DataArray([[1, np.inf, 2, 5], [1, 2, 3, 4]], dims=("y", "x"))}]
    options += [{"min_count": 3}, {"min_count": 4}] * (name == "sum")
    options += [{"ddof": 1}, {"ddof": 3}] * (name == "var")
    for skipna, option in itertools.product([None, True, False], options):
        result = getattr(nullable.efp, name)("x", skipna=skipna, **option)
        expected = getattr(plain.efp, name)("x", skipna=skipna, **option)
        np.testing.assert_array_equal(result, expected.values.astype(result.dtype))
        in_dataset = getattr(nullable.to_dataset(name="a").efp, name)("x", skipna=skipna, **option)
        xr.testing.assert_equal(in_dataset.a, result)


def test_nullable_integers_stay_exact():
    column = xr.DataArray(pd.array([2**53 + 1, None, 2], "Int64"), dims="x")
    assert_same_bits(column.efp.sum().values, 2**53 + 3)
    assert_same_bits(column[::2].efp.sum(skipna=False).values, 2**53 + 3)
    assert_same_bits(column.efp.sum(skipna=False).values, np.nan)
    assert_same_bits(column[1:2].efp.mean().values, np.nan)
    ones = xr.DataArray([1, 1, 1], dims="x")
    assert_same_bits(ones[::2].efp.sum(weights=column[::2]).values, 2**53 + 3)
    with pytest.raises(ValueError, match="missing values"):
        ones.efp.sum(weights=column)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("skipna", [None, False])
def test_masked_chunks_are_missing_values(name, skipna):
    values = xr.DataArray([[1.0, 9, 3], [9, 9, 9], [1, 2, 4]])
    chunks = values.chunk(2).data.map_blocks(np.ma.masked_equal, 9, meta=np.empty((0, 0)))
    result = getattr(xr.DataArray(chunks).efp, name)("dim_1", skipna=skipna)
    expected = getattr(values.where(values != 9).efp, name)("dim_1", skipna=skipna)
    xr.testing.assert_equal(result, expected)


def test_numbers_held_as_objects():
    x = xr.DataArray([1.0, 2, 4], dims="x")
    data = xr.Dataset({"wet": ("x", np.array([False, True, np.nan], object))})
    assert data.efp.weighted(x).mean().wet.item() == 2 / 3
    assert_same_bits(data.efp.rolling(x=2).mean().wet.values, [np.nan, 0.5, np.nan])
    assert data.wet.efp.sum().item() == 1
    assert list(data.efp.mean()) == list(data.mean())
