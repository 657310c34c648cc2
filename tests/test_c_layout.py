"""Includes go one way among the folders of csrc, and every source is in exactly one unit."""

import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

CSRC = Path(__file__).resolve().parents[1] / "csrc"
# A part includes only from the rows above its own. It is a folder, with the units named after it,
# or a header with the source of the same name.
ROWS = [
    "efp",
    "core mpi",
    "kernels/kernel",
    "kernels/dispatch kernels/simd",
    "kernels/ball",
    "kernels/digits",
    "kernels/reduce kernels/pairs kernels/product kernels/scan kernels/group kernels/extremes",
    "kernels/sparse",
    "engine/engine",
    "engine/iterate",
    "engine/reduce",
    "engine/scan engine/group engine/extremes engine/round engine/add_in_place",
    "engine/product engine/sparse",
    "engine/api engine/check",
    "python",
]
ROW_OF = {part: number for number, row in enumerate(ROWS) for part in row.split()}


def includes_of(path):
    """The project's files that a file includes, counting a UNIT that simd/target.h includes."""
    text = path.read_text()
    names = re.findall(r'^\s*#\s*include "(.+?)"', text, re.MULTILINE)
    units = re.findall(r'^#define UNIT "(.+?)"', text, re.MULTILINE)
    paths = [path.parent / x for x in names] + [CSRC / "kernels" / "simd" / x for x in units]
    return [x.resolve().relative_to(CSRC) for x in paths]


INCLUDES = {path.relative_to(CSRC): includes_of(path) for path in sorted(CSRC.rglob("*.[ch]"))}
PAIRS = [(path, included) for path in INCLUDES for included in INCLUDES[path]]
SOURCES = [path for path in INCLUDES if path.suffix == ".c"]
# What every build compiles, users' makefiles too.
UNITS = [path for path in SOURCES if len(path.parts) == 2]


def part_of(path):
    folder, *rest = path.with_suffix("").parts
    if folder not in ("kernels", "engine"):
        return folder
    return folder + "/" + re.sub("_(generic|avx2|avx512)$", "", rest[0])


def test_every_part_has_a_row():
    assert {part_of(path) for path in INCLUDES} == set(ROW_OF)


def test_includes_go_one_way():
    crossing = [(a, b) for a, b in PAIRS if part_of(a) != part_of(b)]
    assert crossing
    assert [(a, b) for a, b in crossing if ROW_OF[part_of(b)] >= ROW_OF[part_of(a)]] == []


def test_the_engine_sees_only_the_interfaces_of_kernels():
    seen = {b.name for a, b in PAIRS if a.parts[0] != "kernels" and b.parts[0] == "kernels"}
    assert seen - {"kernel.h"} == {"interface.h"}


def test_no_files_include_each_other_in_a_circle():
    assert set(TopologicalSorter(INCLUDES).static_order()) == set(INCLUDES)


def test_a_source_in_a_folder_is_included_by_that_folders_unit_alone():
    included = [(a, b) for a, b in PAIRS if b.suffix == ".c"]
    expected = [(path.parent.with_suffix(".c"), path) for path in SOURCES if path not in UNITS]
    assert sorted(included) == sorted(expected)


def test_units_have_different_names():
    """The manual's recipe compiles them all into one folder."""
    counts = Counter(path.name for path in UNITS if part_of(path) != "python")
    assert [name for name in counts if counts[name] > 1] == []
