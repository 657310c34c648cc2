"""Run what CMakeLists.txt built in the given folder, under the ``MPIEXEC`` it was built for."""

import math
import os
import struct
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
EXAMPLES = {
    "C": [BUILD / "examples" / "heat_c"],
    "Fortran": [BUILD / "examples" / "heat_fortran"],
    "Python": [sys.executable, ROOT / "examples" / "heat.py"],
}


def launch(programs):
    """Run one rank of each program in one job, and return the sorted lines of its output."""
    words = [word for program in programs for word in (":", "-n", "1", *program)]
    command = ["timeout", "-k", "5", "120", os.environ["MPIEXEC"], *words[1:]]
    return sorted(
        subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True).splitlines()
    )


def exact_bits(ranks):
    cells = range(30000)
    flux = [Fraction(math.ldexp((i * 7919 % 2001 - 1000) / 7, i % 41 - 20)) for i in cells]
    area = [Fraction(1e9 / (1 + i % 97)) for i in cells]
    heat = sum(f * a for f, a in zip(flux, area, strict=True))
    sums = sum(flux), heat, sum(flux[:ranks]), sum(area[:ranks])
    return struct.pack(">4d", *map(float, sums)).hex(" ", 8).upper()


for name in ("mpi_layer", "fortran_module"):
    assert launch([[BUILD / name]] * 3) == ["passed"] * 3
    print(name, "passed")

stopped = subprocess.run([BUILD / "fortran_module", "mistake"], capture_output=True, text=True)
assert stopped.returncode != 0
assert "efp: an index" in stopped.stderr

for job in (["C", "Fortran", "Python"], ["Python", "Fortran", "Fortran", "C", "C"]):
    lines = launch([EXAMPLES[language] for language in job])
    print(*lines, sep="\n")
    bits = exact_bits(len(job))
    assert lines == sorted(f"{language} {bits}" for language in job), bits
