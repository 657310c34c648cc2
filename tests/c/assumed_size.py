"""Write two programs that make each Fortran call with assumed-size arrays of each rank.

``sections.f90`` passes sections of them, and checks the results on three ranks. ``whole.f90`` is
the same but for one whole array in each call, and a compiler must refuse every such line.
Both go into the current folder. With an argument of n, each rank has only every nth call whole.
"""

import itertools
import re
import sys
from pathlib import Path

MARK = "! refused"
REALS = ["r64", "r32"]
NUMBERS = [*REALS, "i32", "i64"]
MOST_AXES_WITH_IDS = 7
MOST_AXES_WITH_CSR = 3

PROGRAM = """\
program assumed_size
    use, intrinsic :: iso_fortran_env
    use efp
    use mpi
    implicit none
    real(real64), target :: reals64(2)
    real(real32), target :: reals32(2)
    real(real64) :: buffer(2*EFP_TRANSPORT_WIDTH), rounded, sums64(2)
    real(real32) :: sums32(2)
    integer(int32) :: integers32(2) = [3, 4]
    integer(int64) :: integers64(2) = [3, 4]
    integer(int8), allocatable :: bytes(:)
    type(efp_total), target :: pair(2), total, row(2)
    type(efp_accumulator) :: acc
    type(efp_request) :: request
    integer :: status
    call MPI_Init(status)
{calls}
    call MPI_Finalize(status)
    print '(a)', 'passed'
contains
    subroutine reset()
        reals64 = [3, 4]
        reals32 = [3, 4]
        pair = efp_total(reals64)
        total = efp_total()
        sums64 = 0
        sums32 = 0
        row = total
        call efp_create(acc, 1)
    end subroutine
    subroutine check(condition, line)
        logical, intent(in) :: condition
        character(*), intent(in) :: line
        if (.not. condition) error stop line
        call reset()
    end subroutine
{subroutines}
end program
"""
SUBROUTINE = """\
    subroutine rank_{rank}(r64, r32, i32, i64, totals, layers)
        real(real64), target :: r64({bounds})
        real(real32), target :: r32({bounds})
        integer(int32) :: i32({bounds})
        integer(int64) :: i64({bounds})
        type(efp_total), target :: totals({bounds}), layers({first}:*)
        call reset()
{lines}
    end subroutine
"""


def cases(rank):
    """Yield statements, with each array in braces, and what holds afterwards."""
    for kind in NUMBERS:
        x = f"{{{kind}}}"
        for weights, factor in ("", 1), (", weights=2.0_real32", 2):
            yield f"rounded = efp_sum({x}{weights})", f"rounded == {7 * factor}"
            yield f"rounded = efp_mean({x}{weights})", "rounded == 3.5"
            yield f"call efp_add(total, {x}{weights})", f"efp_value(total) == {7 * factor}"
            yield (
                f"call efp_add({{layers}}, {x}{weights})",
                f"all(efp_value(row) == {factor}*[3, 4])",
            )
    for kind, ids, weights in itertools.product(NUMBERS, ("int32", "int64"), ("64", "32")):
        terms = f"{{{kind}}}, 2_{ids}, weights=2.0_real{weights}"
        if rank <= MOST_AXES_WITH_IDS:
            yield f"call efp_add({{layers}}, {terms})", "all(efp_value(row) == [0, 14])"
        for sums in ("sums64", "sums32") * (rank <= MOST_AXES_WITH_IDS and kind in REALS):
            yield f"call efp_sum_by({sums}, {terms})", f"all({sums} == [0, 14])"
    for kind in REALS:
        x = f"{{{kind}}}"
        yield f"rounded = efp_norm({x})", "rounded == 5"
        yield f"rounded = efp_norm({x}, weights=4.0_real32)", "rounded == 10"
        for weights in "", ", weights=4.0_real32":
            yield f"rounded = efp_var({x}{weights})", "rounded == 0.25"
            yield f"rounded = efp_std({x}{weights})", "rounded == 0.5"
        yield f"rounded = efp_max({x})", "rounded == 4"
        yield f"rounded = efp_min({x})", "rounded == 3"
        for other in REALS:
            yield f"rounded = efp_dot({x}, {{{other}}})", "rounded == 25"
        yield f"call efp_add(acc, 1, {x})", "efp_value(acc, 1) == 7"
        yield f"call efp_allreduce({x}, MPI_COMM_WORLD)", f"all(reals{kind[1:]} == [9, 12])"
        if rank <= MOST_AXES_WITH_CSR:
            sums = f"sums{kind[1:]}"
            yield (
                f"call efp_csr_matvec({sums}, [1, 2, 3], [2, 1], [2.0, 1.0], {x})",
                f"all({sums} == [8, 3])",
            )
    if rank == 1:
        yield (
            "call efp_csr_matvec(sums64(:1), {i32}, {i64}, {r32}, sums64, status=status)",
            "status == EFP_BAD_STARTS",
        )
        yield "sums64 = efp_matmul({r32}, spread(reals64, 2, 2))", "all(sums64 == 25)"
        yield "call efp_matmul_into(sums32, spread(reals64, 1, 2), {r64})", "all(sums32 == 25)"
    if rank == 2:
        yield "sums64(:1) = efp_matmul({r32}, reals64)", "sums64(1) == 25"
        yield "call efp_matmul_into(sums32, reals64(:1), {r64})", "all(sums32 == [9, 12])"
    yield "call efp_add(acc, 1, {r64}, {r64})", "efp_value(acc, 1) == 25"
    tripled = "all(efp_value(pair) == [9, 12])"
    yield "call efp_allreduce({totals}, MPI_COMM_WORLD)", tripled
    yield (
        "call efp_iallreduce({totals}, MPI_COMM_WORLD, request)\ncall efp_wait(request, {totals})",
        tripled,
    )
    yield (
        "call efp_to_transport({totals}, buffer)\ncall efp_from_transport(3*buffer, {totals})",
        tripled,
    )
    yield (
        "call efp_to_bytes({totals}, bytes)\npair = total\ncall efp_from_bytes(bytes, {totals})",
        "all(efp_value(pair) == [3, 4])",
    )


def statements(statement, sections, whole):
    """Yield the statement with sections, or once with each of its arrays whole."""
    arrays = list(re.finditer(r"\{(\w+)\}", statement))
    if not whole:
        yield statement.format(**sections)
        return
    for array in arrays:
        text = statement[: array.start()] + array[1] + statement[array.end() :]
        yield f"{text.format(**sections)} {MARK}"


def subroutine(rank, step):
    first = (1, 0, 2, -3)[(rank - 1) % 4]
    sections = {name: f"{name}({':,' * (rank - 1)}:{first + 1})" for name in [*NUMBERS, "totals"]}
    sections["layers"] = f"layers(:{first + 1})"
    lines = []
    for number, (text, condition) in enumerate(cases(rank)):
        whole = step and (number + rank) % step == 0
        for statement in text.splitlines():
            lines += statements(statement, sections, whole)
        lines.append(f"call check({condition}, 'rank {rank}, case {number}')")
    bounds = "1," * (rank - 1) + f"{first}:*"
    return SUBROUTINE.format(rank=rank, first=first, bounds=bounds, lines="\n".join(lines))


def program(step=None):
    ranks = range(1, 16)
    arrays = "reals64, reals32, integers32, integers64, pair, row"
    return PROGRAM.format(
        calls="\n".join(f"    call rank_{rank}({arrays})" for rank in ranks),
        subroutines="".join(subroutine(rank, step) for rank in ranks),
    )


if __name__ == "__main__":
    Path("sections.f90").write_text(program())
    Path("whole.f90").write_text(program(step=int(sys.argv[1])))
