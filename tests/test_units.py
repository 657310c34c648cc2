"""A unit is never dropped, and a column that has none is an array like any other."""

import numpy as np
import pytest

import efp

table, nddata, units = (pytest.importorskip(f"astropy.{x}") for x in ("table", "nddata", "units"))

ONES = np.ones(2, int)
WITH_UNITS = {
    "Column": lambda: table.Column([1, 2], unit="km", dtype=int),
    "MaskedColumn": lambda: table.MaskedColumn([1, 2], mask=[0, 1], unit="km", dtype=int),
    "Quantity": lambda: ONES * units.km,
    "masked Quantity": lambda: np.ma.MaskedArray(ONES * units.km),
    "CCDData": lambda: nddata.CCDData(ONES, unit="adu"),
}
CALLS = [
    efp.sum,
    efp.max,
    efp.cumsum,
    efp.bincount,
    efp.histogram,
    efp.truncate,
    lambda x: efp.sum([x, x]),
    lambda x: efp.sum(ONES, weights=x),
    lambda x: efp.sum(ONES, by=x),
    lambda x: efp.dot(ONES, x),
    lambda x: efp.covariance(ONES, x),
    lambda x: efp.histogram(ONES, x),
    lambda x: efp.histogram(ONES, 2, x),
    lambda x: efp.histogramdd([ONES, x]),
    lambda x: efp.Accumulator(2) + x,
    lambda x: efp.Budget(["mass"]).measure("mass", x),
]


@pytest.mark.parametrize("name", WITH_UNITS)
def test_a_unit_is_refused(name):
    for call in CALLS:
        with pytest.raises(TypeError, match="units"):
            call(WITH_UNITS[name]())


def test_a_kilometre_and_a_metre():
    with pytest.raises(TypeError, match="MaskedColumn.*units"):
        efp.sum([table.MaskedColumn([1.0], unit=unit) for unit in ("km", "m")])


@pytest.mark.parametrize("name", ["Column", "MaskedColumn", "Quantity"])
def test_a_result_is_not_given_the_unit_of_out(name):
    with pytest.raises(TypeError, match="units"):
        efp.cumsum(ONES, out=WITH_UNITS[name]())


def test_columns_with_no_unit():
    column, masked = table.Column([1, 2]), table.MaskedColumn([4, 8], mask=[0, 1])
    for call in CALLS:
        call(column)
    assert efp.sum([column, masked], 0).tolist() == [5, 2]
    assert efp.sum(column, weights=masked) == 4
    assert efp.sum(nddata.NDDataArray(ONES, mask=np.array([False, True]))) == 1
    assert efp.cumsum(ONES, out=column).tolist() == [1, 2]
