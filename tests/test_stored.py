"""Samples of each stored format version, which every later release must open."""

import pickle
from fractions import Fraction

import efp

VERSION_1 = {
    "real": (
        "45465001000102000000000000000b000005fe00009a990999999999010000000000000000000000"
        "0100000000000100010000000000010001000000000d01416e"
    ),
    "complex": ("45465001010011000002ff000000000801000000000100feffffffffd8a2c8ab"),
    "moments": ("4546500102000111000100080000000001001c0000000001000400000000fff4a575"),
    "pickle": (
        "8004955f000000000000008c086275696c74696e73948c07676574617474729493948c0365667094"
        "8c0b416363756d756c61746f729493948c0a66726f6d5f6279746573948694529443194546500100"
        "0001000002ff00000000f8ffffffffff99f9e09a94859452942e"
    ),
}


def test_version_1_accumulators():
    real = efp.Accumulator.from_bytes(bytes.fromhex(VERSION_1["real"]))
    assert real[0].as_fraction() == Fraction(0.1) + 2**80
    assert real[1].poison == (1, 0, 1)
    assert complex(efp.Accumulator.from_bytes(bytes.fromhex(VERSION_1["complex"]))) == 1.5 - 2j
    assert pickle.loads(bytes.fromhex(VERSION_1["pickle"])).as_fraction() == Fraction(-3, 2)


def test_version_1_moments():
    moments = efp.Moments.from_bytes(bytes.fromhex(VERSION_1["moments"]))
    assert (moments.weight, moments.mean(), moments.var()) == (4, 2, 3)


def test_the_current_version_is_still_written_the_same():
    assert efp.moments([1, 5], weights=[3, 1]).to_bytes().hex() == VERSION_1["moments"]
