! Sums by id, sparse products and shared ids, on three ranks. It must pass under -Ofast, with traps,
! and with -fdefault-integer-8.
program fortran_groups
    use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
    use efp
    use mpi_f08
    implicit none

    real(real64), parameter :: big = 2.0_real64**80, shares(0:2) = [big, 1.0_real64, -big]
    real(real64), parameter :: one = 1
    type(MPI_Comm) :: world
    integer(int32) :: rank, ranks
    integer :: status

    call MPI_Init()
    world = MPI_COMM_WORLD
    call MPI_Comm_rank(world, rank)
    call MPI_Comm_size(world, ranks)
    call check(ranks == 3, 'three ranks')
    call check_kinds()
    call check_basins()
    call check_misuse()
    call check_sparse()
    call check_across_ranks()
    call check_mesh()
    call check_rank_without_ids()
    call check_bad_global_ids()
    call check_capacity()
    call MPI_Finalize()
    print '(a)', 'passed'

contains

    include 'check.inc'

    subroutine check_kinds()
        real(real64), parameter :: x(5) = [big, 5*one, one, -big, 7*one], w(5) = [3, 2, 5, 3, 9]
        integer(int32), parameter :: by(5) = [3, 1, 3, 3, 0]
        real(real64) :: sums(4)
        real(real32) :: singles(4)
        type(efp_total) :: totals(4)
        sums = 9
        call efp_sum_by(sums, x, by)
        call check(all(sums == [5, 0, 1, 0]), 'sums overwrite, and 0 leaves out')
        call efp_sum_by(sums, real(x, real32), int(by, int64), weights=w)
        call check(all(sums == [10, 0, 5, 0]), 'floats by int64')
        call efp_sum_by(singles, x, by, weights=real(w, real32), mask=w > 2)
        call check(all(singles == [0, 0, 5, 0]), 'into floats')
        call efp_sum_by(singles(:1), [one, 2.0_real64**(-24), 2.0_real64**(-80)], 1)
        call check(singles(1) == 1 + epsilon(singles), 'one rounding to a float')
        call efp_sum_by(sums(4:1:-1), x(5:1:-1), by(5:1:-1), weights=2*one)
        call check(all(sums == [0, 2, 0, 10]), 'reversed sections')
        call efp_sum_by(sums, x(:0), by(:0))
        call check(all(sums == 0), 'no values')
        call efp_add(totals, x, by=by)
        call efp_add(totals, real(x, real32), int(by, int64), w)
        call efp_add(totals, [1_int32, 2_int32], by=[2, 4], weights=0.5_real32)
        call efp_add(totals, [2_int64**62 + 1, -2_int64**62, 5_int64], by=[2, 2, 2], &
                     mask=[.true., .true., .false.])
        call check(all(2*efp_value(totals) == [30, 3, 12, 2]), 'totals keep what they had')
        call efp_add(totals(::2), [1, 2], by=[2, 1])
        call check(all(2*efp_value(totals) == [34, 3, 14, 2]), 'every second total')
    end subroutine

    ! A haloed field, beside totals that take one product at a time.
    subroutine check_basins()
        integer, parameter :: nx = 70, ny = 41, nz = 3, basins = 10
        real(real64), allocatable :: T(:, :, :), area(:, :)
        integer, allocatable :: basin(:, :)
        logical, allocatable :: wet(:, :, :)
        type(efp_total) :: totals(basins), expected(basins, nz)
        real(real64) :: sums(basins), layers(0:basins, nz)
        integer :: i, j, k
        allocate (T(0:nx + 1, 0:ny + 1, nz), wet(0:nx + 1, 0:ny + 1, nz))
        allocate (area(0:nx + 1, 0:ny + 1), basin(0:nx + 1, 0:ny + 1))
        call random_number(T)
        call random_number(area)
        wet = T > 0.2
        T = merge((T - 0.6)**9, transfer(int(z'7FF8000000000000', int64), one), wet)
        basin = -5
        do j = 1, ny
            do i = 1, nx
                basin(i, j) = mod(i/9 + j/4, basins + 1)
                if (basin(i, j) == 0) cycle
                do k = 1, nz
                    call efp_add(expected(basin(i, j), k), T(i, j, k), area(i, j), wet(i, j, k))
                end do
            end do
        end do
        call efp_add(totals, T(1:nx, 1:ny, :), by=basin(1:nx, 1:ny), weights=area(1:nx, 1:ny), &
                     mask=wet(1:nx, 1:ny, :))
        call check(all(totals == expected(:, 1) + expected(:, 2) + expected(:, 3)), 'basins')
        call efp_sum_by(sums, T(1:nx, 1:ny, :), basin(1:nx, 1:ny), weights=area(1:nx, 1:ny), &
                        mask=wet(1:nx, 1:ny, :))
        call check(all(sums == efp_value(totals)), 'rounded basins')
        layers = 7
        call efp_sum_by(layers(1:, :), T(1:nx, 1:ny, :), basin(1:nx, 1:ny), &
                        weights=area(1:nx, 1:ny), mask=wet(1:nx, 1:ny, :))
        call check(all(layers(1:, :) == efp_value(expected)) .and. all(layers(0, :) == 7), 'layers')
    end subroutine

    subroutine check_misuse()
        integer(int64), parameter :: bad(5) = [3_int64, -1_int64, 2_int64**32 + 1, huge(1_int64), &
                                               -huge(1_int64)]
        real(real64) :: sums(2), wide(2, 3)
        type(efp_total) :: totals(2)
        integer :: i
        sums = 7
        do i = 1, size(bad)
            call efp_sum_by(sums, [one, one], [1_int64, bad(i)], status=status)
            call check(status == EFP_BAD_ID, 'an id outside the sums')
            call efp_add(totals, [one, one], by=[1_int64, bad(i)], status=status)
            call check(status == EFP_BAD_ID, 'an id outside the totals')
        end do
        call efp_sum_by(sums, [one, one], [1], status=status)
        call check(status == EFP_BAD_SHAPE, 'too few ids')
        call efp_sum_by(sums(1), [one], [1], status=status)
        call check(status == EFP_BAD_SHAPE, 'a scalar result')
        call efp_sum_by(wide, reshape([one, one], [1, 2]), [1], status=status)
        call check(status == EFP_BAD_SHAPE, 'a kept axis of another length')
        call check_assumed_size(sums, [1, 2])
        call check(all(sums == 7) .and. all(totals == efp_total()), 'nothing has changed')
    end subroutine

    subroutine check_assumed_size(sums, by)
        real(real64), intent(inout) :: sums(*)
        integer, intent(in) :: by(*)
        call efp_sum_by(sums, [one, one], by(:2), status=status)
        call check(status == EFP_BAD_ID, 'whole assumed-size sums')
        call efp_sum_by(sums(:2), [one, one], by, status=status)
        call check(status == EFP_BAD_SHAPE, 'whole assumed-size ids')
    end subroutine

    subroutine check_sparse()
        integer, parameter :: starts(3) = [1, 4, 5], columns(4) = [4, 1, 4, 2]
        real(real64), parameter :: entries(4) = [big, 3*one, -big, 5*one]
        real(real64) :: field(0:3, 0:3, 2), y(2), layers(2, 2)
        real(real32) :: singles(2)
        integer :: i
        field = reshape([(i, i=0, 31)], shape(field))
        call efp_csr_matvec(layers, starts, columns, entries, field(1:2, 1:2, :))
        call check(all([layers] == [15, 30, 63, 110]), 'the layers of a haloed field')
        call efp_csr_matvec(singles, int(starts, int64), columns, entries, real(field(:, 1, 1), real32))
        call check(all(singles == [12, 25]), 'floats')
        call efp_csr_matvec(y, starts, int(columns, int64), real(entries, real32), field(0, :, 1), world)
        call check(all(y == [0, 60]), 'a communicator')
        call efp_csr_matvec(y(:1), starts(::2), columns(4:1:-1), entries(4:1:-1), field(:, 1, 1))
        call check(y(1) == 37, 'sections of the matrix')
        call efp_csr_matvec(y, starts, columns - 1, entries, field, status=status)
        call check(status == EFP_BAD_COLUMN, 'a column of 0')
        call efp_csr_matvec(y, starts - 1, columns, entries, field, status=status)
        call check(status == EFP_BAD_STARTS, 'starts from 0')
        call efp_csr_matvec(y, starts(:2), columns, entries, field, status=status)
        call check(status == EFP_BAD_PRODUCT .and. all(y == [37, 60]), 'too few starts')
    end subroutine

    subroutine check_across_ranks()
        real(real64) :: sums(3), x(2)
        integer :: n
        x = [shares(rank), one]
        call efp_sum_by(sums, x, [2_int32, rank + 1_int32], world)
        call check(all(sums == [1, 2, 1]), 'a communicator')
        n = merge(0, 2, rank == 1)
        call efp_sum_by(sums, x(:n), spread(1, 1, n), world%MPI_VAL, weights=x(:n)*0 + 2)
        call check(all(sums == [4, 0, 0]), 'an empty rank')
        call efp_sum_by(sums, x, [1_int32, rank + 2_int32], world, status=status)
        call check(status == merge(EFP_BAD_ID, EFP_RANK_FAILED, rank == 2), 'one bad id')
        call efp_sum_by(sums(:min(rank + 2, 3)), x, [1, 1], world, status=status)
        call check(status == EFP_MISMATCH, 'different numbers of sums')
        call efp_sum_by(sums, x, [1, 1], 'world', status=status)
        call check(status == EFP_BAD_ARGUMENT .and. all(sums == [4, 0, 0]), 'no communicator')
    end subroutine

    ! Each rank has an id of its own, one with each other rank, and one with both.
    subroutine check_mesh()
        type(efp_shared) :: shared, never_made
        type(efp_total) :: totals(2, 4), transposed(4, 2)
        type(efp_accumulator) :: acc
        real(real64) :: force(4), both(4, 2), nodal(2, 4), x(4), expected(4)
        real(real32) :: singles(4)
        integer :: next, last, i
        next = mod(rank + 1, 3)
        last = mod(rank + 2, 3)
        call efp_share(shared, [1_int32], world)
        call efp_share(shared, [int(rank, int64), huge(1_int64), 10_int64 + rank, 10_int64 + last], &
                       world)
        call check(efp_count(shared) == 4, 'the count')
        call check(all(efp_owned(shared) .eqv. [.true., rank == 0, rank < next, rank < last]), 'owners')
        x = [rank + one, shares(rank), 10*one*rank, one*rank]
        expected = [rank + 1, 1, 10*rank + next, 10*last + rank]
        call efp_sum_by(force, [x, big, -big], [1, 2, 3, 4, 3, 3], shared)
        call check(all(force == expected), 'assembly')
        call check(efp_sum(force, world, mask=efp_owned(shared)) == 40, 'each node once')
        call efp_sum_by(both, reshape([x, 2*x], [4, 2]), [1, 2, 3, 4], shared, weights=3*one, &
                        mask=[.false., .true., .true., .true.])
        call check(all(both(1, :) == 0) .and. all(both(2:, 1) == 3*expected(2:)) .and. &
                   all(both(2:, 2) == 6*expected(2:)), 'two components')
        nodal(1, :) = x
        nodal(2, :) = -x
        call efp_allreduce(nodal, shared)
        call check(all(nodal(1, :) == expected) .and. all(nodal(2, :) == -expected), 'reals')
        nodal(1, :) = x
        call efp_allreduce(nodal(1, :), shared)
        call check(all(nodal(1, :) == expected) .and. all(nodal(2, :) == -expected), 'a section')
        singles = real(x, real32)
        call efp_allreduce(singles, shared)
        call check(all(singles == expected), 'floats')
        call efp_add(totals(2, :), x)
        call efp_allreduce(totals, shared)
        call check(all(efp_value(totals(2, :)) == expected) .and. all(totals(1, :) == efp_total()), 'totals')
        call efp_create(acc, 4)
        call efp_add(acc, 2, x(2))
        call efp_allreduce(acc, shared)
        call check(all([(efp_value(acc, i), i=1, 4)] == [0, 1, 0, 0]), 'numbered totals')

        call efp_sum_by(force, x, [1_int32, 2_int32, 3_int32, rank + 3_int32], shared, status=status)
        call check(status == merge(EFP_BAD_ID, EFP_RANK_FAILED, rank == 2), 'a bad id on one rank')
        call efp_allreduce(force(:merge(3, 4, rank == 0)), shared, status)
        call check(status == merge(EFP_BAD_COUNT, EFP_RANK_FAILED, rank == 0), 'too few reals')
        if (rank == 0) call efp_allreduce(transposed, shared, status)
        if (rank /= 0) call efp_allreduce(totals, shared, status)
        call check(status == merge(EFP_BAD_COUNT, EFP_RANK_FAILED, rank == 0), 'ids along the first axis')
        if (rank == 1) call efp_destroy(acc)
        call efp_allreduce(acc, shared, status)
        call check(status == merge(EFP_BAD_ARGUMENT, EFP_RANK_FAILED, rank == 1), 'no totals')
        call efp_allreduce(force, never_made, status)
        call check(status == EFP_BAD_ARGUMENT, 'ids that were never shared')
        x(1) = efp_sum(force, shared, status=status)
        call check(status == EFP_BAD_ARGUMENT .and. all(force == expected), 'a call without ids')
        call efp_destroy(shared)
        call efp_destroy(shared)
        call efp_sum_by(force, force, [1, 2, 3, 4], shared, status=status)
        call check(status == EFP_BAD_ARGUMENT, 'ids that were released')
        call check(efp_count(shared) == 0 .and. size(efp_owned(shared)) == 0, 'no ids')
    end subroutine

    ! Rank 1 has no ids, and rank 2 has an id but no values.
    subroutine check_rank_without_ids()
        type :: cell
            real(real64) :: t = 2, area = 3
            integer :: node = 1
        end type
        type(efp_shared) :: shared
        type(efp_total) :: totals(1)
        type(cell) :: cells(1)
        real(real64) :: force(1)
        integer :: ids(1), n, terms
        n = merge(0, 1, rank == 1)
        terms = merge(1, 0, rank == 0)
        ids = 0
        force = 7
        call efp_share(shared, ids(:n), world)
        call efp_sum_by(force(:n), cells(:terms)%t, cells(:terms)%node, shared, &
                        weights=cells(:terms)%area)
        call check(force(1) == merge(7, 6, rank == 1), 'ranks with nothing to add')
        call efp_allreduce(force(:n), shared)
        call efp_add(totals, force)
        call efp_allreduce(totals(:n), shared)
        call check(efp_value(totals(1)) == merge(7, 24, rank == 1), 'a rank with no ids')
        call efp_destroy(shared)
    end subroutine

    subroutine check_bad_global_ids()
        type(efp_shared) :: shared
        real(real64) :: nodal(1)
        call efp_share(shared, [5], world)
        call efp_share(shared, [4_int32, 2_int32*rank], world, status)
        call check(status == merge(EFP_BAD_GLOBAL_ID, EFP_RANK_FAILED, rank == 2), 'a repeated id')
        call efp_share(shared, [rank - 1_int64], world, status)
        call check(status == merge(EFP_BAD_GLOBAL_ID, EFP_RANK_FAILED, rank == 0), 'a negative id')
        call efp_share(shared, [1], shared, status)
        call check(status == EFP_BAD_ARGUMENT, 'shared ids as a communicator')
        nodal = shares(rank)
        call efp_allreduce(nodal, shared)
        call check(nodal(1) == 1, 'the old ids still work')
        call efp_destroy(shared)
    end subroutine

    subroutine check_capacity()
        type(efp_total) :: totals(75)
        type(efp_accumulator) :: acc
        real(real64) :: reals(75)
        integer :: i, capacity
        do capacity = 0, 100, 25
            reals = shares(rank)*[(i, i=1, 75)]
            totals = efp_total(reals)
            call efp_allreduce(reals, world, capacity=capacity)
            call efp_allreduce(totals, world, capacity=capacity)
            call check(all(reals == [(i, i=1, 75)]) .and. all(efp_value(totals) == reals), 'a capacity')
        end do
        call efp_create(acc, 1)
        call efp_add(acc, 1, shares(rank))
        call efp_allreduce(acc, world, capacity=1)
        call check(efp_value(acc, 1) == 1, 'a capacity for numbered totals')
        call efp_allreduce(totals, world, status, capacity=-1)
        call check(status == EFP_BAD_COUNT, 'a negative capacity')
        call efp_allreduce(reals, world, status, capacity=2**20 + 1)
        call check(status == EFP_BAD_COUNT .and. all(efp_value(totals) == reals), 'too large a capacity')
    end subroutine
end program
