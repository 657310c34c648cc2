"""The oracle's answer to a call, and its comparison with what a route gave."""

from typing import NamedTuple

import numpy as np
import oracle


class Expected(NamedTuple):
    """One array of a result. If there are ``errors``, the call must raise one of them instead."""

    values: np.ndarray
    mask: np.ndarray | None = None
    errors: frozenset = frozenset()

    def part(self, index):
        mask = None if self.mask is None else self.mask[index]
        return self._replace(values=self.values[index], mask=mask)


def round_all(exact, dtype, mask=None):
    """Round the oracle's values. Outputs may fail in different ways, and any may come first."""
    values, errors = np.zeros(exact.size, dtype), set()
    for i, parts in enumerate(exact.flat):
        try:
            values[i] = oracle.rounded(parts, dtype)
        except OverflowError:
            errors.add(OverflowError)
        except (ValueError, ZeroDivisionError) as error:
            if mask is None or not mask.flat[i]:  # a masked output needs no value
                errors.add(type(error))
    return Expected(values.reshape(exact.shape), mask, frozenset(errors))


def _assert_same_unmasked(actual, values, mask):
    oracle.assert_same_bits(np.ma.getmaskarray(actual), mask, "in the mask")
    data = np.array(np.ma.getdata(actual))
    data[mask] = 0
    oracle.assert_same_bits(data, np.where(mask, values.dtype.type(0), values))


def assert_result(actual, expected):
    values, mask, _ = expected
    if values.ndim == 0 and mask:
        assert actual is np.ma.masked, f"{actual!r}, expected masked"
        return
    assert isinstance(actual, np.generic) == (values.ndim == 0), f"{actual!r} has the wrong type"
    if values.ndim and values.size:
        kind = np.ndarray if mask is None else np.ma.MaskedArray
        assert type(actual) is kind, f"{type(actual)}, expected {kind}"
    if mask is None:
        oracle.assert_same_bits(actual, values)
    else:
        _assert_same_unmasked(actual, values, mask)


def assert_filled(out, expected):
    """``out`` may be wider than the result, and shows what lies under a mask if it has none."""
    dtype = out.dtype.newbyteorder("=")
    values, data = expected.values.astype(dtype), np.ma.getdata(out).astype(dtype)
    if np.ma.isMaskedArray(out):
        mask = np.zeros(out.shape, bool) if expected.mask is None else expected.mask
        _assert_same_unmasked(np.ma.MaskedArray(data, out.mask), values, mask)
    else:
        oracle.assert_same_bits(data, values)


def _contents(arrays):
    return [
        (x.data.tobytes(), np.ma.getmaskarray(x).tobytes())
        if isinstance(x, np.ma.MaskedArray)
        else x.tobytes()
        for x in arrays
    ]


def verify(call, arguments, expected, also=()):
    """Make the call and compare. Returns its error, which may be of a class in ``also``."""
    out = arguments.get("out")
    arrays = [x for x in arguments.values() if isinstance(x, np.ndarray)]
    errors = [error for x in expected for error in x.errors]
    if out is not None and not errors:
        arrays = [x for x in arrays if not np.may_share_memory(x, out) and x is not out]
    before, failure = _contents(arrays), None
    allowed = (*errors, *also) if errors else ()
    try:
        results = call(**arguments)
    except allowed as error:
        failure = type(error)
    else:
        assert not errors, f"{results!r}, expected one of {errors}"
        if out is not None:
            assert results is out
            assert_filled(out, *expected)
        else:
            results = results if type(results) is tuple else (results,)
            for result, wanted in zip(results, expected, strict=True):
                assert_result(result, wanted)
    assert _contents(arrays) == before, "an input has changed, or out despite an error"
    return failure
