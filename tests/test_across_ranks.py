"""``comm=``, the install check and the solver example, under a real mpiexec."""

import runpy
import subprocess
import sys

import pytest
from ranks import TESTS, mpiexec, run_checks


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_mpi_reductions(ranks):
    run_checks(ranks, "reductions.py")


def test_mpi_filters():
    run_checks(3, "filters.py")


def test_mpi_tables():
    run_checks(2, "tables.py")


def test_mpi_matrices():
    run_checks(2, "matrices.py")


def test_mpi_install_check():
    lines = mpiexec(3, "-m", "efp").stdout.splitlines()
    table = [line.split() for line in lines if line.endswith(" us")]
    assert [row[0] for row in table] == ["1", "2", "3"]
    assert len({row[4] for row in table}) == 1
    assert len({row[1] for row in table}) > 1
    assert "(real ranks)" in "".join(lines)


def run_without_mpi4py(change):
    script = f"import sys, runpy, efp; sys.modules['mpi4py'] = None; {change}"
    script += "; runpy.run_module('efp', run_name='__main__')"
    return subprocess.run(
        [sys.executable, "-P", "-c", script], capture_output=True, text=True, timeout=60
    )


def test_install_check_needs_only_numpy():
    process = run_without_mpi4py("pass")
    assert process.returncode == 0
    assert "simulated" in process.stdout


def test_install_check_fails_on_wrong_bits():
    process = run_without_mpi4py("import numpy; efp.sum = numpy.sum")
    assert process.returncode == 1
    assert "FAILED" in process.stdout


def test_mpi_poisson_has_one_solution_only_with_exact_sums():
    script = TESTS.parent / "examples" / "poisson.py"
    check_poisson = runpy.run_path(str(TESTS / "c" / "poisson_reports.py"))["check_poisson"]
    outputs = [mpiexec(ranks, script, 7).stdout for ranks in (1, 2, 3, 4)]
    check_poisson("".join(outputs).splitlines())


def test_mpi_conjugate_gradient_iterates_are_identical():
    script = TESTS.parent / "examples" / "conjugate_gradient.py"
    outputs = {ranks: mpiexec(ranks, script).stdout.splitlines() for ranks in (1, 2, 3)}
    for ranks, lines in outputs.items():
        assert lines[-1] == f"converged on {ranks} ranks"
        assert lines[:-1] == outputs[1][:-1]
