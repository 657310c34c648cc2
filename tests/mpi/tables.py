"""Ranks whose tables have their columns in different orders never add unlike columns."""

import pandas as pd
import polars as pl
import pyarrow as pa
from common import raises
from ranks import check_all

import efp

MAKERS = [
    pl.DataFrame,
    pa.table,
    pd.DataFrame,
    lambda columns: pl.DataFrame(columns).to_struct(),
    lambda columns: pa.table(columns).to_struct_array(),
    lambda columns: pd.Series(pd.arrays.ArrowExtensionArray(pa.table(columns).to_struct_array())),
]
FORWARD, BACKWARD = {"a": [1, 2], "b": [4, 8]}, {"b": [4, 8], "a": [1, 2]}


def check_columns_that_are_kept(comm):
    for make in MAKERS:
        for call in [
            lambda x: efp.sum(x, 0, comm=comm),
            lambda x: efp.sum([x, x], (0, 1), comm=comm),
            lambda x: efp.max(x, 0, comm=comm),
            lambda x: efp.cumsum(x, 0, comm=comm),
            lambda x: efp.moving_sum(x, 2, 0, align="right", comm=comm),
            lambda x: efp.covariance([[1], [2]], x, 0, comm=comm),
            lambda x: efp.Accumulator(2).add(x, 0, comm=comm),
            lambda x: efp.histogramdd(x, [[0, 3, 9]] * 2, comm=comm),
            lambda x: efp.allreduce({"table": x}, comm),
        ]:
            call(make(FORWARD))
            with raises(efp.MismatchError):
                call(make(BACKWARD if comm.rank else FORWARD))


def check_operands_are_matched_on_each_rank(comm):
    for make in MAKERS:
        own, table = make(BACKWARD if comm.rank else FORWARD), make(FORWARD)
        assert efp.sum(own, weights=table, comm=comm) == 85 * comm.size
        assert efp.sum(table, 0, weights=own, comm=comm).tolist() == [5 * comm.size, 80 * comm.size]


def check_products_keep_columns_apart(comm):
    columns = {name: [1.0, 2.0] for name in ("qp" if comm.rank else "pq")}
    for make in MAKERS:
        with raises(efp.MismatchError):
            efp.matmul([1, 1], make(columns), comm=comm)
        with raises(efp.MismatchError):
            efp.cov(make(columns), rowvar=False, comm=comm)


check_all(globals())
