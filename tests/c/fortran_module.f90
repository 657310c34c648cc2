! efp_accumulator on three ranks, with the communicators of `use mpi`; fortran_totals.f90 has
! those of mpi_f08. Given any argument, it makes a mistake without asking for the status.
program fortran_module
    use, intrinsic :: iso_fortran_env, only: int8, real32, real64
    use, intrinsic :: ieee_arithmetic
    use efp
    use mpi
    implicit none

    real(real64), parameter :: big = 2.0_real64**80
    type(efp_accumulator) :: acc, other
    real(real64) :: early(1) = 1
    integer :: rank, ranks, status

    if (command_argument_count() > 0) call efp_add(acc, 1, big)
    call efp_allreduce(early, MPI_COMM_WORLD, status)
    call check(status == EFP_COMM_FAILED, 'before MPI_Init')
    call MPI_Init(status)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
    call check(ranks == 3, 'three ranks')
    call check_codes()
    call check_adding()
    call check_misuse()
    call check_bytes()
    call check_transport()
    call check_allreduce()
    call MPI_Finalize(status)
    call efp_allreduce(acc, MPI_COMM_WORLD, status)
    call check(status == EFP_COMM_FAILED, 'after MPI_Finalize')
    call efp_destroy(acc)
    call efp_destroy(acc)
    call efp_destroy(other)
    print '(a)', 'passed'

contains

    include 'check.inc'

    ! The codes that no other check provokes.
    subroutine check_codes()
        call check(index(efp_describe(EFP_BAD_SHAPE), 'w(:n)') > 0, 'the end of a long cause')
        call check(efp_describe(EFP_NO_MEMORY) == 'out of memory', 'EFP_NO_MEMORY')
        call check(index(efp_describe(EFP_OUT_OF_RANGE), '2**3200') > 0, 'EFP_OUT_OF_RANGE')
        call check(index(efp_describe(EFP_NEWER_FORMAT), 'newer') > 0, 'EFP_NEWER_FORMAT')
        call check(index(efp_describe(EFP_TRANSPORT_TOO_LARGE), 'above') > 0, 'too large')
    end subroutine

    subroutine check_adding()
        real(real64) :: field(0:4, 0:3, 2)
        field = ieee_value(big, ieee_quiet_nan)
        field(1:3, 1:2, :) = reshape([big, 1.0_real64, -big], [3, 2, 2], pad=[2.0_real64])
        call efp_create(acc, 5)
        call efp_add(acc, 1, field(1:3, 1:2, :))
        call efp_add(acc, 1, field(1:0, :, :))
        call efp_add(acc, 1, pack(field, field > 2*big))
        call efp_add(acc, 1, field(:, :, ranks:1), field(:, :, ranks:1))
        call efp_add(acc, 1, 0.5_real64)
        call efp_add(acc, 2, [2.0_real32**40, 1.0_real32, -2.0_real32**40])
        call efp_add(acc, 3, field(3:1:-1, 1, 1), weights=field(1, 1:2, 2), status=status)
        call check(status == EFP_BAD_ARGUMENT, 'weights of another shape')
        call efp_add(acc, 3, field(3:1:-1, 1, 1), weights=field(1:3, 2, 2))
        call efp_add(acc, 4, field)
        call efp_add(acc, 5, pack(field, .not. ieee_is_nan(field)))
        call check(efp_value(acc, 1) == 19.5, 'a section without its halo')
        call check(efp_value(acc, 2) == 1, 'single precision')
        call check(efp_value(acc, 3) == 2, 'products')
        call check(ieee_is_nan(efp_value(acc, 4)), 'NaN')
        call check(all(efp_poison(acc, 4) == [28, 0, 0]), 'the count of NaNs')
        call check(efp_value(acc, 5) == 19, 'a mask')
        call efp_create(other, 5)
        call efp_merge(other, acc)
        call efp_merge(other, acc)
        call efp_merge(other, acc, sign=-1)
        call check(efp_value(other, 1) == 19.5, 'merging')
    end subroutine

    subroutine check_misuse()
        type(efp_accumulator) :: never
        call efp_add(acc, 0, big, status)
        call check(status == EFP_BAD_ARGUMENT, 'index 0')
        call check(ieee_is_nan(efp_value(acc, 6, status)), 'the value past the end')
        call check(status == EFP_BAD_ARGUMENT, 'an index past the end')
        call efp_merge(acc, never, status=status)
        call check(status == EFP_BAD_ARGUMENT, 'an accumulator that was never created')
        call efp_create(acc, -1, status)
        call check(status == EFP_BAD_ARGUMENT .and. efp_count(acc) == 5, 'a negative count')
        call efp_allreduce(never, MPI_COMM_WORLD, status)
        call check(status == EFP_BAD_ARGUMENT, 'no accumulator on any rank')
        if (rank == 0) call efp_allreduce(never, MPI_COMM_WORLD, status)
        if (rank > 0) call efp_allreduce(acc, MPI_COMM_WORLD, status)
        call check(status == merge(EFP_BAD_ARGUMENT, EFP_RANK_FAILED, rank == 0), 'a failed rank')
        call efp_allreduce(acc, MPI_COMM_NULL, status)
        call check(status == EFP_BAD_ARGUMENT, 'the null communicator')
    end subroutine

    subroutine check_bytes()
        integer(int8), allocatable :: bytes(:)
        call efp_to_bytes(acc, bytes)
        call efp_destroy(other)
        call efp_from_bytes(bytes, other)
        call efp_from_bytes(bytes(:size(bytes) - 1), other, status)
        call check(status == EFP_DAMAGED_BYTES, 'truncated bytes')
        call check(efp_value(other, 1) == 19.5, 'bytes')
    end subroutine

    subroutine check_transport()
        real(real64) :: buffer(EFP_TRANSPORT_WIDTH)
        call efp_to_transport(acc, buffer, status=status)
        call check(status == EFP_BAD_ARGUMENT, 'a short buffer')
        call efp_create(acc, 1)
        call efp_add(acc, 1, -1.5_real64)
        call efp_to_transport(acc, buffer)
        call check(all(buffer == [0., 0., -1., -2.**35, 0., 0., 0.]), 'the slots')
        call MPI_Allreduce(MPI_IN_PLACE, buffer, size(buffer), MPI_DOUBLE_PRECISION, MPI_SUM, &
                           MPI_COMM_WORLD, status)
        call efp_from_transport(buffer, acc)
        call efp_from_transport(buffer(2:), acc, status)
        call check(status == EFP_TRANSPORT_DAMAGED, 'six slots')
        call check(efp_value(acc, 1) == -4.5, 'summed buffers')
        call efp_to_transport(acc, buffer, EFP_MAX_RANKS + 1, status)
        call check(status == EFP_TOO_MANY_RANKS, 'too many ranks')
        call efp_add(acc, 1, 1/big**2)
        call efp_to_transport(acc, buffer, status=status)
        call check(status == EFP_TRANSPORT_LOW_BITS, 'low bits')
    end subroutine

    subroutine check_allreduce()
        real(real64), parameter :: shares(0:2) = [big, 1.0_real64, -big]
        real(real64) :: list(3)
        list = [shares(rank), 7.0_real64, real(rank, real64)]
        call efp_allreduce(list(:1 + rank), MPI_COMM_WORLD, status)
        call check(status == EFP_MISMATCH, 'lists of different lengths')
        call efp_allreduce(list(::2), MPI_COMM_WORLD)
        call check(all(list == [1, 7, 3]), 'a strided list')
        call efp_create(acc, 1)
        call efp_add(acc, 1, shares(rank))
        call efp_allreduce(acc, MPI_COMM_WORLD)
        call check(efp_value(acc, 1) == 1, 'totals')
    end subroutine
end program
