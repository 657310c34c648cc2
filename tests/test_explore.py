"""The methods against plain loops, and their errors against fractions."""

import html
import math
import re
from fractions import Fraction

import generate
import numpy as np
import oracle
import pytest
from oracle import assert_same_bits

import efp
from efp.explore import _measure, _methods, _progress, compare, condition_number, ill_conditioned

MAX = np.finfo(float).max


def loop(terms):
    total = terms.dtype.type(0)
    for x in terms:
        total += x
    return total


def neumaier(terms):
    if terms.dtype.kind == "c":
        return terms.dtype.type(complex(neumaier(terms.real), neumaier(terms.imag)))
    total = lost = terms.dtype.type(0)
    for x in terms:
        new = total + x
        lost += (total - new) + x if abs(total) >= abs(x) else (x - new) + total
        total = new
    return total + lost


def tree(terms, ranks, local=np.sum):
    totals = [local(piece) for piece in np.array_split(terms, ranks)]
    while len(totals) > 1:
        totals = [loop(np.array(totals[i : i + 2])) for i in range(0, len(totals), 2)]
    return totals[0]


def ulp(value, dtype):
    info = np.finfo(dtype)
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    return Fraction(2) ** (max(exponent, info.minexp) - info.nmant)


def as_float(value):
    return oracle.round_fraction(value, float)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(1, 700), (300, 3), (9, 40)])
def test_methods_give_the_bits_of_plain_loops(dtype, shape, monkeypatch):
    monkeypatch.setattr(_methods, "_BLOCK", 128)
    rng = np.random.default_rng(0)
    real, imag = rng.standard_normal((2, *shape)) * 2.0 ** rng.integers(-8, 8, shape)
    a = (real + 1j * imag if dtype[0] == "c" else real).astype(dtype)
    table = compare(a.T, 0, ranks=[1, 2, 7, 64], shuffles=0)
    plain = {"left to right": loop, "compensated": neumaier, "pairwise": np.sum, "1 rank": np.sum}
    plain |= {f"{n} ranks": lambda line, n=n: tree(line, n) for n in (2, 7, 64)}
    for name, method in plain.items():
        assert_same_bits(table[name].value, [method(line) for line in a], name)
    for fast, slow in [(_methods.left_to_right, loop), (_methods.compensated, neumaier)]:
        assert_same_bits(_methods.over_ranks(a, 7, fast), [tree(line, 7, slow) for line in a])


@pytest.mark.parametrize("seed", range(150))
def test_errors_are_measured_from_the_unrounded_sum(seed, monkeypatch):
    monkeypatch.setattr(_measure, "_BLOCK", 2)
    rng = np.random.default_rng(seed)
    dtype = rng.choice(generate.FLOATS)
    a = generate.values(rng, (3, int(rng.integers(1, 40))), dtype)
    weights = generate.values(rng, a.shape, dtype) if seed % 3 == 0 else None
    where = rng.random(a.shape) < 0.8 if seed % 2 else np.ones(a.shape, bool)
    table = compare(a, 1, where=where, weights=weights, ranks=3, shuffles=1)
    right = oracle.reduction("sum", a, 1, dtype, weights=weights, where=where)
    assert_same_bits(table["exact"].value, right)
    for row, keep in enumerate(where):
        factors = None if weights is None else weights[row, keep].tolist()
        exact, _ = oracle.exact("sum", a[row, keep].tolist(), factors)
        for result in table.values():
            value, error, ulps, digits = (field[row] for field in result)
            if not np.isfinite(right[row]):
                assert np.isnan([error, ulps, digits]).all()
                continue
            if exact == 0 or not np.isfinite(value):
                assert (ulps, digits > 0) == ((0, True) if value == right[row] else (np.inf, False))
                continue
            miss = Fraction(float(value)) - exact
            assert ulps == pytest.approx(as_float(abs(miss) / ulp(exact, dtype)), 1e-14, 1e-300)
            assert error == pytest.approx(
                as_float(miss), 1e-14, 1e-300 * abs(float(value)) + 1e-323
            )
            least = 2.0 ** -(np.finfo(dtype).nmant + 1)
            relative = np.clip(as_float(abs(miss / exact)), least, 1)
            assert digits == pytest.approx(-math.log10(relative), abs=1e-9)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_last_place_is_that_of_the_exact_sum(sign):
    assert compare([sign * 1.0, sign * -(2.0**-55)])["exact"].ulps == 0.25
    assert compare([sign * 1.0, sign * 2.0**-55])["exact"].ulps == 0.125
    assert compare(np.float32([sign, sign * 2.0**-25]))["exact"].ulps == 0.25


def test_numpy_row_is_what_numpy_gives():
    rng = np.random.default_rng(1)
    a, weights = rng.random((2, 3000, 5), np.float32)
    wet = a > 0.2
    masked = np.ma.array(a, mask=~wet)
    for table, expected in [
        (compare(a, 0), a.sum(0)),
        (compare(np.asfortranarray(a), 0), np.asfortranarray(a).sum(0)),
        (compare(a, 0, where=wet, weights=weights), (a * weights).sum(0, where=wet)),
        (compare(masked), masked.sum()),
        (compare(a, dtype=float), a.sum(dtype=float)),
    ]:
        assert_same_bits(table["numpy.sum"].value, expected)
    assert compare(a, 0)["numpy.sum"].ulps.max() > 3 * compare(a, 0)["pairwise"].ulps.max()


def test_other_rows_do_not_depend_on_how_the_data_is_held():
    rng = np.random.default_rng(2)
    a = rng.standard_normal((6, 50))
    keep = np.arange(a.size).reshape(a.shape) % 100 < 70
    dirty = np.where(keep, a, np.nan)
    clean = compare(np.where(keep, a, 0))
    for table in [
        compare(np.ma.array(dirty, mask=~keep)),
        compare(np.asfortranarray(dirty.astype(">f8")), where=keep),
        compare(dirty.tolist(), (1, 0), where=efp.Blocks([70] * 3, [0, 100, 200])),
        compare(dirty, where=np.ma.array(np.ones(a.shape, bool), mask=~keep)),
        compare(a, weights=np.ma.array(np.where(keep, 1, np.inf), mask=~keep)),
    ]:
        assert all(table[name] == clean[name] for name in clean if name != "numpy.sum")
        assert table.condition == clean.condition
        assert "210 values" in str(table)


def test_shuffles_are_seeded_and_leave_the_input_alone():
    a = ill_conditioned(1000, 1e12)
    a.flags.writeable = False
    first, again, other = (compare(a, seed=seed) for seed in (0, 0, 1))
    assert str(first) == str(again) != str(other)
    assert first["shuffle 1"].value == a[np.random.default_rng(0).permutation(1000)].sum()
    assert len({first[f"shuffle {n}"].value for n in (1, 2, 3)}) > 1
    sums = [Fraction(r.value) for name, r in first.items() if name != "exact"]
    assert first.spread == (max(sums) - min(sums)) / ulp(sum(map(Fraction, a)), float)


def test_sums_with_no_last_place():
    zero = compare([1e16, 1, -1e16, -1])
    assert zero["left to right"] == (-1, -1, np.inf, 0)
    assert (zero["exact"].ulps, zero.condition, zero.spread) == (0, np.inf, np.inf)
    overflow = compare([MAX, MAX, -MAX])
    assert (overflow["exact"].value, overflow["pairwise"].ulps) == (MAX, np.inf)


@pytest.mark.parametrize(
    ("a", "options", "remedy"),
    [
        ([1, np.nan], {}, "where=np.isfinite(a)."),
        ([1, -np.inf], {}, "where=np.isfinite(a)."),
        ([np.inf, -np.inf], {}, "where=np.isfinite(a)."),
        ([1, complex(1, np.inf)], {}, "where=np.isfinite(a)."),
        ([1, 0], {"weights": [1, np.inf]}, "where=np.isfinite(a) & np.isfinite(weights)."),
        ([[1, np.nan], [np.inf, 1]], {"axis": 0}, "where=np.isfinite(a)."),
        (np.float32([3e38, 3e38]), {}, "dtype=np.float64."),
        (np.complex64([3e38, 3e38]), {}, "dtype=np.complex128."),
        ([MAX, MAX], {}, "Scale the data down."),
    ],
)
def test_a_sum_that_is_not_finite_has_no_error(a, options, remedy):
    table = compare(a, **options)
    assert np.isnan(table.spread).all()
    assert all(np.isnan(result[1:]).all() for result in table.values())
    for text in (str(table), html.unescape(table._repr_html_())):
        assert "No sum is left to measure." in text
        assert remedy in text
        assert not re.search(r"Spread|condition|15\.9|7\.2", text)


def test_the_table_is_that_of_the_sums_that_remain():
    sea = np.random.default_rng(0).random((300, 6), np.float32)
    land = np.broadcast_to(np.float32([np.nan, np.nan, np.inf, 3e38, 1]), (300, 5))
    table = compare(np.hstack([sea, land]), 0, where=np.arange(11) < 10)
    note = (
        "Left out: 3 sums with NaN or infinite terms, 1 sum too large for float32, "
        "1 sum with nothing to sum."
    )
    *rows, spread = str(compare(sea, 0)).splitlines()[1:]
    assert str(table).splitlines()[1:] == [*rows, note, spread]
    assert note in table._repr_html_()
    assert np.isnan(table["pairwise"].digits).tolist() == [False] * 6 + [True] * 4 + [False]


@pytest.mark.parametrize(
    "holder", ["builtins:list", "numpy.ma:array", "pandas:Series", "xarray:DataArray"]
)
def test_the_remedy_for_nan_works(holder):
    module, name = holder.split(":")
    hold = getattr(pytest.importorskip(module), name)
    a, weights = hold([1e16, np.nan, 1, -1e16, np.inf, 5]), hold([1, 1, 1, 1, 1, np.nan])
    table = compare(a, weights=weights, where=np.isfinite(a) & np.isfinite(weights))
    assert table["left to right"] == (0, -1, 2**52, 0)


def test_integers_are_right_until_they_wrap():
    small = compare(np.int8([100, 100, -128]))
    assert all(r[:3] == (72, 0, 0) and r.value.dtype == np.int64 for r in small.values())
    wrapped = compare([2**62, 2**62, 2**62 + 1])
    assert wrapped["exact"][:3] == (3 * 2**62 + 1, 0, 0)
    assert wrapped["pairwise"][1:] == (-(2**64), 2**64, 0)
    assert compare([2**53, 1, -(2**53)], dtype=float)["left to right"][:2] == (0, -1)


def test_the_worse_part_of_a_complex_sum_counts():
    table = compare([1 + 1e16j, 1 + 1j, 1 - 1e16j])
    assert table["left to right"] == (3, -1j, 2**52, 0)
    assert table.condition is None


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f8", "c8"])
@pytest.mark.parametrize(
    ("shape", "axis"), [((), None), (0, None), ((0, 3), 0), ((0, 3), 1), ((2, 3, 4), (0, 2))]
)
def test_any_shape_makes_a_table(shape, axis, dtype):
    a = np.ones(shape, dtype)
    table = compare(a, axis)
    for result in table.values():
        assert_same_bits(result.value, a.sum(axis))
        assert not result.ulps.any()
    rows = [line for line in str(table).splitlines() if "  " in line]
    assert table._repr_html_().count("<tr>") == len(rows)


def test_the_tables_show_the_results():
    table = compare([1e16, 1, -1e16, 1, 1, 1], ranks=(), shuffles=0)
    assert str(table).splitlines()[3].split()[3:] == ["3.0", "-1", "1.13e+15", "0.6"]
    assert ">1.13e+15</td>" in table._repr_html_()
    rows = compare([[1, 2, 3], [1e16, 1, -1e16]], 1)
    assert str(rows).splitlines()[3].split()[3:] == ["1", "2.25e+15", "4.5e+15", "0.0", "[1]"]


def test_progress_shows_only_on_long_work(capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_PATIENCE", math.inf)
    compare([1.0])
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(_progress, "_PATIENCE", -1)
    compare([1.0], progress=False)
    assert capsys.readouterr() == ("", "")
    compare([1.0])
    assert "step 12 of 12" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(60))
def test_condition_number_is_rounded_once(seed):
    rng = np.random.default_rng(seed)
    a, weights = (generate.values(rng, 30, rng.choice(["f8", "f4", "i1", "i8"])) for _ in range(2))
    terms = [oracle.product(x, w) for x, w in zip(a.tolist(), weights.tolist(), strict=True)]
    total, bulk = oracle.total(terms), oracle.total(map(abs, terms))
    expected = bulk / abs(total) if total else math.inf if bulk else 1.0
    assert_same_bits(condition_number(a, weights=weights), as_float(expected))


def test_condition_number_at_the_limits():
    assert condition_number([MAX, MAX, -MAX]) == 3
    assert condition_number([-(2**63), 2**63 - 2]) == 2**63
    assert condition_number(np.int8([-128, 64])) == 3
    rows = np.ma.masked_equal([[1, -1, 9], [0, 0, 9], [9, 9, 9], [1, np.inf, 9]], 9)
    assert_same_bits(condition_number(rows, 1), [np.inf, 1, 1, np.nan])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [23, 2000])
def test_generated_data_has_the_chosen_condition(size, dtype):
    info = np.finfo(dtype)
    for condition in [1, 1.0001, 2, 1e3, 1e7, 1e15, 1e16, 1e30, float(info.max) / 2]:
        for seed in range(3):
            a = ill_conditioned(size, condition, dtype=dtype, seed=seed)
            assert (a.shape, a.dtype) == ((size,), dtype)
            terms = list(map(Fraction, a.tolist()))
            found = oracle.total(map(abs, terms)) / abs(oracle.total(terms))
            assert abs(found / Fraction(condition) - 1) < 4 * float(info.eps)
    assert_same_bits(a, ill_conditioned(size, condition, dtype=dtype, seed=seed))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: compare(["a"]), TypeError, "U1"),
        (lambda: compare([1.0], ranks=[0]), ValueError, "ranks"),
        (lambda: compare([1.0], shuffles=-1), ValueError, "shuffles"),
        (lambda: compare([1.0], dtype=int), TypeError, "int64"),
        (lambda: compare([1j], dtype=float), TypeError, "complex64"),
        (lambda: compare(np.ones((2, 2)), 0, weights=[1, 2]), ValueError, "ambiguous"),
        (lambda: condition_number([1j]), TypeError, "complex"),
        (lambda: ill_conditioned(10, 0.5), ValueError, "from 1"),
        (lambda: ill_conditioned(10, np.nan), ValueError, "from 1"),
        (lambda: ill_conditioned(3, 1e30), ValueError, "size of 4"),
        (lambda: ill_conditioned(10, 2, dtype="f2"), TypeError, "float16"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
