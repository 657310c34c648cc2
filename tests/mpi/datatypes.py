"""Blocks.from_datatype, with MPI's own Pack as the oracle for what a type selects."""

import pickle

import numpy as np
from common import raises
from mpi4py import MPI
from oracle import assert_same_bits
from ranks import check_all

import efp

from_datatype = efp.Blocks.from_datatype


def random_type(rng, base):
    count, length, gap = (int(n) for n in rng.integers([1, 1, 0], 4))
    lengths = [length, *rng.integers(0, length + 1, count).tolist()]
    places = (rng.permutation(count + 1) * (length + gap)).tolist()
    reach = max(base.extent, base.true_ub) + 8 * gap
    offsets = [place * reach for place in places]
    order = int(rng.choice([MPI.ORDER_C, MPI.ORDER_FORTRAN]))
    kinds = rng.choice([MPI.DISTRIBUTE_BLOCK, MPI.DISTRIBUTE_CYCLIC], 2).tolist()
    blocks = [int(rng.choice([MPI.DISTRIBUTE_DFLT_DARG, 3])) for _ in kinds]
    makers = [
        lambda: base.Dup(),
        lambda: base.Create_resized(0, reach),
        lambda: base.Create_contiguous(count),
        lambda: base.Create_vector(count, length, length + gap),
        lambda: base.Create_hvector(count, length, length * reach),
        lambda: base.Create_indexed(lengths, places),
        lambda: base.Create_hindexed(lengths, offsets),
        lambda: base.Create_indexed_block(length, places),
        lambda: base.Create_hindexed_block(length, offsets),
        lambda: MPI.Datatype.Create_struct(lengths, offsets, [base] * len(lengths)),
        lambda: base.Create_subarray([4, 5], [count, length], [1, gap % 3], order),
        lambda: base.Create_darray(4, gap, [5, 4], kinds, blocks, [2, 2], order),
    ]
    return makers[rng.integers(len(makers))]()


def check_random_nestings_select_what_mpi_packs(comm):
    rng = np.random.default_rng(7)
    for _ in range(300):
        types = [MPI.DOUBLE]
        for _ in range(rng.integers(4)):
            types.append(random_type(rng, types[-1]))
        blocks, datatype = from_datatype(types[-1]), types[-1].Commit()
        packed = np.empty(datatype.size // 8)
        indices = np.arange(max(datatype.true_ub, datatype.ub) // 8, dtype=float)
        datatype.Pack(indices[: datatype.extent // 8], packed, 0, comm)
        runs = zip(blocks.displs, blocks.counts, strict=True)
        assert [i for start, n in runs for i in range(start, start + n)] == sorted(packed)
        for made in types:
            made.free()


def check_a_halo_free_view(comm):
    field = np.full((6, 8), np.nan)
    field[1:-1, 1:-1] = 0.1
    interior = MPI.DOUBLE.Create_subarray([6, 8], [4, 6], [1, 1])
    blocks = pickle.loads(pickle.dumps(from_datatype(interior)))
    interior.Free()
    expected = efp.sum(np.full(24, 0.1))
    for array in field, field.ravel(), field[None], field.astype(">f8"):
        assert_same_bits(efp.sum(array, where=blocks, comm=comm), expected)
    for array, kind, text in [
        (field.astype("f4"), TypeError, "float32"),
        (np.zeros((6, 8), int), TypeError, "int64"),
        (np.asfortranarray(field), ValueError, "C-contiguous"),
        (field.reshape(8, 6), ValueError, "(8, 6)"),
        (np.zeros((7, 8)), ValueError, "(7, 8)"),
    ]:
        with raises(kind, text):
            efp.sum(array, where=blocks)
    fortran = MPI.DOUBLE.Create_subarray([6, 8], [4, 6], [1, 1], MPI.ORDER_FORTRAN)
    assert efp.sum(np.asfortranarray(field).T, where=from_datatype(fortran)) == expected
    with raises(ValueError, "shape"):
        efp.sum(field, where=from_datatype(fortran))
    vectors = MPI.DOUBLE.Create_contiguous(3).Create_subarray([6, 8], [4, 6], [1, 1])
    assert efp.sum(np.ones((6, 8, 3)), where=from_datatype(vectors)) == 72


def check_other_elements(comm):
    for element, dtype in [(MPI.FLOAT, "f4"), (MPI.SHORT, "i2"), (MPI.DOUBLE_COMPLEX, "c16")]:
        blocks = from_datatype(element.Create_vector(2, 2, 5))
        assert efp.sum(np.arange(7).astype(dtype), where=blocks) == 12
    assert efp.sum(np.ones(3), where=from_datatype(MPI.DOUBLE.Create_contiguous(0))) == 0
    assert from_datatype(MPI.DOUBLE.Create_contiguous(2**30)).counts.tolist() == [2**30]


def check_types_that_do_not_fit(comm):
    for datatype, kind, text in [
        (MPI.Datatype.Create_struct([1, 1], [0, 8], [MPI.DOUBLE, MPI.INT]), TypeError, "int32"),
        (MPI.DOUBLE_INT, TypeError, "one dtype"),
        (MPI.CHAR, TypeError, "numbers"),
        (MPI.DOUBLE.Create_hindexed([1], [4]), ValueError, "offset 4"),
        (MPI.DOUBLE.Create_vector(2, 1, -1), ValueError, "before"),
        (MPI.DOUBLE.Create_indexed([4, 4], [0, 3]), ValueError, "overlap"),
        (MPI.DOUBLE.Create_contiguous(9), ValueError, "out of range"),
        (MPI.DATATYPE_NULL, ValueError, "null"),
        ("double", TypeError, "datatype"),
    ]:
        with raises(kind, text):
            efp.sum(np.ones(8), where=from_datatype(datatype))


check_all(globals())
