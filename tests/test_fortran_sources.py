"""The Fortran module's generated sources. ``tests/c`` compiles and runs them."""

import re
import runpy
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "csrc" / "mpi"
GENERATOR = runpy.run_path(str(FOLDER / "generate.py"))


def test_the_generated_files_are_up_to_date():
    stale = [n for n, text in GENERATOR["files"]().items() if (FOLDER / n).read_text() != text]
    assert not stale, "run python csrc/mpi/generate.py"


def test_only_arguments_that_must_fit_others_have_an_assumed_rank():
    """Any other would take a whole assumed-size array, and might count it as empty."""
    texts = [
        text
        for generic, groups in GENERATOR["GENERICS"].items()
        if generic.startswith("efp_")
        for group in groups
        for text in group.values()
    ]
    bodies = set(re.findall(r"include '(.*)'", "".join(texts)))
    texts += [(FOLDER / name).read_text() for name in bodies]
    found = set(re.findall(r"(\w+)\(\.\.\)", "".join(texts)))
    assert found == {"weights", "mask", "by", "sums", "c", "y"}
