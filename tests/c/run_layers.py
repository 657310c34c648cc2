"""Run what CMakeLists.txt built in the given folder, under the ``MPIEXEC`` it was built for.

Add ``--no-reduction`` for a compiler that cannot declare ``reduction(+:total)``.
"""

import math
import os
import re
import struct
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
from assumed_size import MARK
from poisson_reports import check_poisson
from products import expected_products
from shared_mesh import piece, starts_of

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(sys.argv[1]).resolve()
EXAMPLES = {
    "C": [BUILD / "heat_c"],
    "Fortran": [BUILD / "heat"],
    "Python": [sys.executable, ROOT / "examples" / "heat.py"],
}


def launch(programs, threads=2):
    """Run one rank of each program in one job, and return the sorted lines of its output."""
    words = [word for program in programs for word in (":", "-n", "1", *program)]
    command = ["timeout", "-k", "5", "120", os.environ["MPIEXEC"], *words[1:]]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    output = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, env=environment)
    return sorted(output.splitlines())


def exact_bits(ranks):
    cells = range(30000)
    flux = [Fraction(math.ldexp((i * 7919 % 2001 - 1000) / 7, i % 41 - 20)) for i in cells]
    area = [Fraction(1e9 / (1 + i % 97)) for i in cells]
    heat = sum(f * a for f, a in zip(flux, area, strict=True))
    sums = sum(flux), heat, sum(flux[:ranks]), sum(area[:ranks])
    return struct.pack(">4d", *map(float, sums)).hex(" ", 8).upper()


def exact_mesh_lines(ranks):
    pieces = [piece(rank) for rank in range(ranks)]
    sums, weighted, firsts, image = Counter(), Counter(), Counter(), Counter()
    for global_ids, nodes, values, weights in pieces:
        firsts.update(dict(zip(global_ids, map(Fraction, values), strict=False)))
        for node, value, weight in zip(global_ids[nodes], values, weights, strict=True):
            sums[node] += Fraction(value)
            weighted[node] += Fraction(value) * Fraction(weight)
        rows = global_ids.repeat(np.diff(starts_of(len(global_ids))))
        for node, value, weight in zip(rows, values[nodes], weights, strict=True):
            image[node] += Fraction(value) * Fraction(weight)
    for rank, (global_ids, *_) in enumerate(pieces):
        exact = sums, weighted, firsts, sums, image
        results = [float(x[node]) for x in exact for node in global_ids]
        yield f"{rank} {struct.pack(f'>{len(results)}d', *results).hex(' ', 8).upper()}"


FORTRAN_TESTS = [f"fortran_{x}" for x in ("module", "totals", "arrays", "groups", "statistics")]
for name in ("mpi_layer", "mpi_meshes", *FORTRAN_TESTS, "sections"):
    ranks = 4 if name == "mpi_meshes" else 3
    assert launch([[BUILD / name]] * ranks) == ["passed"] * ranks
    print(name, "passed")

if "--no-reduction" not in sys.argv:
    assert launch([[BUILD / "fortran_reduction"]]) == ["passed"]

whole = subprocess.run(
    ["cmake", "--build", BUILD, "--target", "whole"], capture_output=True, text=True
)
refused = re.findall(r"whole\.f90:(\d+):\d+:(?: error|\n\n.*\n.*\nError)", whole.stderr)
lines = (BUILD / "whole.f90").read_text().splitlines()
marked = {number for number, line in enumerate(lines, 1) if line.endswith(MARK)}
assert marked
assert set(map(int, refused)) == marked, whole.stderr[:2000]
print(len(marked), "whole assumed-size arrays refused")

for name, cause in ("fortran_module", "an index"), ("fortran_totals", "the weights and the mask"):
    stopped = subprocess.run([BUILD / name, "mistake"], capture_output=True, text=True)
    assert stopped.returncode != 0
    assert f"efp: {cause}" in stopped.stderr

reports = [launch([[BUILD / "ocean"]] * n, threads) for n in (1, 2, 3, 4) for threads in (1, 2)]
assert len(reports[0]) == 6
assert all(report == reports[0] for report in reports)
assert all(abs(float(line.split()[-1])) < 0.01 for line in reports[0] if "drift" in line)
print("ocean gives one report")

python = [sys.executable, HERE / "shared_job.py"]
assert launch([[BUILD / "shared_job"], python]) == ["passed"] * 2

meshes = [
    [BUILD / "shared_mesh_c"],
    [BUILD / "shared_mesh"],
    [sys.executable, HERE / "shared_mesh.py"],
]
for first in range(3):  # so that the rank that fails is in each language in turn
    assert launch(meshes[first:] + meshes[:first]) == list(exact_mesh_lines(3))
print("three languages share a mesh")

products = launch([[BUILD / "mpi_products"], [BUILD / "fortran_products"]] * 2)
assert products == [f"{rank} {expected_products()}" for rank in range(4)]
print("products have Python's bits on 1 to 4 ranks")

solves = [launch([[BUILD / "poisson", "7"]] * n) for n in (1, 2, 3, 4)]
check_poisson([line for lines in solves for line in lines])
assert launch([[sys.executable, ROOT / "examples" / "poisson.py", "7"]])[:2] == solves[0][:2]
print("poisson gives one solution")

for job in (["C", "Fortran", "Python"], ["Python", "Fortran", "Fortran", "C", "C"]):
    lines = launch([EXAMPLES[language] for language in job])
    print(*lines, sep="\n")
    bits = exact_bits(len(job))
    assert lines == sorted(f"{language} {bits}" for language in job), bits
