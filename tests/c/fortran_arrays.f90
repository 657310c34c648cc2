! Empty arrays, whole assumed-size weights and masks, and other arrays that compilers describe in
! ways of their own. It runs on three ranks.
program fortran_arrays
    use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real32, real64
    use efp
    use mpi_f08
    implicit none

    real(real64) :: x(6) = [1, 2, 4, 8, 16, 32], f(2, 3)
    integer(int32) :: rank
    integer :: status

    f = reshape(x, shape(f))
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call check_empty_sections()
    call check_empty_expressions()
    call check_empty_weights_fit_nothing_else()
    call check_unknown_extents()
    call check_bounds()
    call check_parts()
    call check_absent(f)
    call check_matmul()
    call MPI_Finalize()
    print '(a)', 'passed'

contains

    include 'check.inc'

    ! Each call stops the program if it fails, since none asks for the status.
    subroutine check_empty_sections()
        real(real32) :: single(6)
        integer(int64) :: wide(6)
        logical :: keep(6)
        real(real64) :: buffer(0)
        integer(int8), allocatable :: bytes(:)
        type(efp_total) :: total, totals(6)
        type(efp_accumulator) :: acc
        type(efp_request) :: request
        integer :: i, j
        single = 1
        wide = 1
        keep = .true.
        call efp_create(acc, 1)
        call check(efp_sum(x(3:1)) == 0 .and. efp_sum(f(:, 3:1)) == 0, 'constant bounds')
        do i = -3, 8
            do j = i - 5, i - 1
                call check(all([efp_sum(x(i:j)), efp_sum(single(i:j)), efp_sum(wide(i:j)), &
                                efp_sum(x(j:i:-1)), efp_sum(x(i:j:2)), efp_sum(f(i:j, :)), &
                                efp_sum(f(:, i:j)), efp_sum(f(i:j, i:j)), efp_norm(x(i:j)), &
                                efp_sum(2*x(i:j)), efp_dot(x(i:j), single(3:1)), &
                                efp_sum(x(3:1), weights=x(i:j), mask=keep(i:j)), &
                                efp_sum(f(i:j, :), weights=single(i:j), mask=x(i:j) > 0), &
                                efp_sum(f(:, i:j), weights=f(:, 1))] == 0), 'empty sections')
                call efp_add(total, x(i:j), x(i:j), keep(i:j))
                call efp_add(totals(:3), f(i:j, :))
                call efp_add(totals(i:j), f(:, i:j))
                call efp_add(acc, 1, x(i:j))
                call efp_add(acc, 1, single(i:j))
                call efp_add(acc, 1, f(:, i:j), f(:, 3:1))
            end do
        end do
        do j = -1, 2
            call efp_allreduce(x(3:j), MPI_COMM_WORLD)
            call efp_allreduce(totals(3:j), MPI_COMM_WORLD)
            call efp_iallreduce(totals(3:j), MPI_COMM_WORLD, request)
            call efp_wait(request, totals(3:j))
            call efp_to_bytes(totals(3:j), bytes)
            call efp_from_bytes(bytes, totals(3:j))
            call efp_to_transport(totals(3:j), buffer)
            call efp_from_transport(buffer, totals(3:j))
        end do
        call check(all([total, totals] == efp_total()) .and. efp_value(acc, 1) == 0, 'nothing added')
        call check(efp_sum(x(3:1 + rank), MPI_COMM_WORLD) == 4, 'two ranks with nothing')
        call check(efp_mean(x(3:1 + rank), MPI_COMM_WORLD) == 4, 'their count')
    end subroutine

    function nothing()
        real(real64), allocatable :: nothing(:)
        nothing = x(:0)
    end function

    subroutine check_empty_expressions()
        real(real64), allocatable :: none(:, :)
        real(real64), parameter :: constant(0) = 0
        integer(int8), allocatable :: bytes(:)
        type(efp_accumulator) :: acc
        integer :: i
        allocate (none(3, 5:-1))
        call check(all([efp_sum(none), efp_sum(none + 1), efp_sum(transpose(none)), &
                        efp_sum(constant), efp_sum([real(real64) ::]), efp_sum(nothing()), &
                        efp_sum([(x(i), i=1, rank - 3)]), efp_sum(pack(x, x < 0)), &
                        efp_sum(spread(x, 2, 0)), efp_sum(reshape(x, [2, 0])), &
                        efp_sum(x([integer ::])), efp_sum(sum(none, 1)), &
                        efp_dot(nothing(), constant, mask=[logical ::]), &
                        efp_sum(constant, weights=nothing(), mask=nothing() > 0)] == 0), &
                   'empty expressions')
        call efp_to_bytes(efp_total(nothing()), bytes)
        call efp_from_bytes(bytes, acc)
        call check(efp_count(acc) == 0, 'no totals')
    end subroutine

    subroutine check_misfit(rounded, what)
        real(real64), intent(in) :: rounded
        character(*), intent(in) :: what
        call check(status == EFP_BAD_SHAPE .and. transfer(rounded, 0_int64) > int(z'7FF0000000000000', int64), what)
    end subroutine

    subroutine check_empty_weights_fit_nothing_else()
        type(efp_total) :: total
        call check_misfit(efp_sum(x, weights=pack(x, x < 0), status=status), 'packed weights')
        call check_misfit(efp_sum(x, weights=2*x(rank + 1:0), status=status), 'computed weights')
        call check_misfit(efp_sum(x, weights=spread(1.0_real32, 1, rank/3), status=status), 'spread weights')
        call check_misfit(efp_sum(x, mask=x(rank + 1:0) > 0, status=status), 'a computed mask')
        call check_misfit(efp_dot(x, [real(real64) ::], status=status), 'half a dot product')
        call efp_add(total, x(1), weights=nothing(), status=status)
        call check(status == EFP_BAD_SHAPE, 'no weights for a scalar')
    end subroutine

    subroutine check_unknown_extents()
        real(real64) :: w(2, 6)
        integer :: first, n
        w = reshape([x, 64*x], shape(w))
        do first = -8, 8
            do n = 0, 6
                call check_unknown_extent(first, n, w(:, :n), w, real(w, real32), w > 1, w, w > 1)
            end do
        end do
    end subroutine

    ! No values that have elements fit a whole assumed-size array, wherever its last axis starts.
    subroutine check_unknown_extent(first, n, values, w, single, keep, plane, wet)
        integer, intent(in) :: first, n
        real(real64), intent(in) :: values(:, :), w(first:*), plane(2, first:*)
        real(real32), intent(in) :: single(first:*)
        logical, intent(in) :: keep(first:*), wet(2, first:*)
        real(real64) :: rounded(6)
        type(efp_total) :: total, layers(n)
        integer :: statuses(8), last
        rounded(1) = efp_sum(x(:n), weights=w, status=statuses(1))
        rounded(2) = efp_norm(x(:n), weights=single, status=statuses(2))
        rounded(3) = efp_dot(x(:n), x(:n), mask=keep, status=statuses(3))
        rounded(4) = efp_sum(values, MPI_COMM_WORLD, weights=plane, status=statuses(4))
        rounded(5) = efp_sum(values, mask=wet, status=statuses(5))
        rounded(6) = efp_sum(transpose(values), weights=w, status=statuses(6))
        call efp_add(total, x(:n), w, keep, statuses(7))
        call efp_add(layers, values, plane, wet, statuses(8))
        call check(all(statuses == merge(EFP_OK, EFP_BAD_SHAPE, n == 0)), 'whole assumed-size arrays')
        call check(all([total, layers] == efp_total()), 'they add nothing')
        if (n == 0) call check(all(rounded == 0), 'no values sum to 0 whatever their weights')
        last = first + n - 1
        call check(efp_sum(x(:n), weights=w(:last), mask=keep(:last)) == sum(x(2:n)**2), 'their sections')
    end subroutine

    ! gfortran marks an assumed-size array by an upper bound of -1, which these have too.
    subroutine check_bounds()
        real(real64), target :: fixed(-6:-1), plane(2, -3:-1)
        real(real64), allocatable :: allocated(:)
        real(real64), pointer :: pointed(:)
        logical :: keep(-6:-1)
        logical, allocatable :: kept(:)
        fixed = x
        plane = f
        allocated = fixed
        pointed(-6:) => fixed
        keep = x > 1
        kept = keep
        call check(all([efp_sum(fixed, weights=fixed, mask=keep), efp_sum(x, weights=pointed, mask=kept), &
                        efp_sum(pointed, weights=allocated, mask=kept), efp_dot(allocated, fixed, mask=keep), &
                        efp_sum(plane, weights=plane) - 1, with_bounds(x, keep), with_shape(x, keep), &
                        passed_on(allocated), passed_on(fixed)] == 1364), 'an upper bound of -1')
    end subroutine

    real(real64) function with_bounds(w, keep)
        real(real64), intent(in) :: w(-6:-1)
        logical, intent(in) :: keep(-6:-1)
        with_bounds = efp_sum(w, weights=w, mask=keep)
    end function

    real(real64) function with_shape(w, keep)
        real(real64), intent(in) :: w(-6:)
        logical, intent(in) :: keep(-6:)
        with_shape = efp_sum(w, weights=w, mask=keep)
    end function

    real(real64) function passed_on(w)
        real(real64), intent(in) :: w(..)
        passed_on = efp_sum(x, weights=w, mask=x > 1)
    end function

    subroutine check_parts()
        type cell
            real(real32) :: area
            real(real64) :: t
            type(efp_total) :: heat
        end type
        type(cell), target :: cells(6)
        real(real64), pointer :: column(:)
        complex(real64) :: z(6)
        z = cmplx(1, x, real64)
        call check(efp_sum(z%im) == 63 .and. efp_dot(z%im, z%re) == 63, 'parts of complex numbers')
        call efp_allreduce(z%im, MPI_COMM_WORLD)
        call check(all(z == cmplx(1, 3*x, real64)), 'their sums over the ranks')
        cells%area = 2
        cells%t = x
        column => cells%t
        call check(efp_sum(x, weights=column) == 1365 .and. efp_dot(column, cells%area) == 126, 'pointers')
        call efp_add(cells%heat, cells%t, cells%area)
        call efp_allreduce(cells%heat, MPI_COMM_WORLD)
        call efp_allreduce(cells%t, MPI_COMM_WORLD)
        call efp_allreduce(column, MPI_COMM_WORLD)
        call check(all(efp_value(cells%heat) == 6*x .and. cells%t == 9*x .and. cells%area == 2), 'components')
    end subroutine

    subroutine check_absent(values, weights, mask)
        real(real64), intent(in) :: values(:, :)
        real(real64), intent(in), optional :: weights(:, :)
        logical, intent(in), optional :: mask(:, :)
        real(real64), allocatable :: unallocated(:)
        logical, pointer :: unassociated(:)
        type(efp_total) :: total
        unassociated => null()
        call efp_add(total, values, weights, mask)
        call efp_add(total, x(1), unallocated, unassociated)
        call check(efp_sum(values, weights=weights, mask=mask) == 63, 'absent weights and mask')
        call check(efp_sum(x, weights=unallocated, mask=unassociated) == 63, 'unallocated ones')
        call check(efp_value(total) == 64, 'adding with them')
    end subroutine

    ! The intrinsic is exact on small integers.
    subroutine check_matmul()
        real(real64), parameter :: one = 1, terms(3) = [one, one/2**24, 2.0_real64**(-80)]
        real(real64) :: c(3, 3), row(2)
        real(real32) :: single(2, 3), narrow(1)
        integer :: n
        single = real(f, real32)
        call check(all(efp_matmul(f, transpose(f)) == matmul(f, transpose(f))), 'a transpose')
        call check(all(efp_matmul(single, x(5:1:-2)) == matmul(f, x(5:1:-2))), 'a vector')
        call check(all(efp_matmul(single(:, 2), f) == matmul(f(:, 2), f)), 'a vector on the left')
        call check(kind(efp_matmul(single, single(1, :))) == real32, 'the kind of floats')
        call check(kind(efp_matmul(single, x(:3))) == real64, 'the kind of a mixture')
        c = 7
        call efp_matmul_into(c(3:1:-1, ::2), transpose(single), single(:, 2:))
        call check(all(c(3:1:-1, ::2) == matmul(transpose(f), f(:, 2:))) .and. all(c(:, 2) == 7), &
                   'into a section')
        call efp_matmul_into(narrow, terms, spread([one], 1, 3))
        call check(narrow(1) == 1 + epsilon(narrow), 'one rounding to a float')
        c = 2
        c = efp_matmul(c, c)
        call efp_matmul_into(c, f, f, status=status)
        call check(status == EFP_BAD_PRODUCT .and. all(c == 12), 'factors that do not fit')
        row = efp_matmul(f, x, status=status)
        call check(status == EFP_BAD_PRODUCT .and. all(ibits(transfer(row, [0_int64]), 51, 12) == 4095), 'NaN')
        n = 0
        call check(all(efp_matmul(f(:, 3:n), c(3:n, :)) == 0), 'no terms')
        call check(all(shape(efp_matmul(f(2:n, :), c)) == [0, 3]), 'no rows')
        row = efp_matmul(f(:, 2:rank + 1), x(:rank), MPI_COMM_WORLD)
        call check(all(row == 2*f(:, 2) + 2*f(:, 3)), 'ranks with 0, 1 and 2 terms')
        call efp_matmul_into(row, f, x(:merge(2, 3, rank == 1)), MPI_COMM_WORLD, status)
        call check(status == merge(EFP_BAD_PRODUCT, EFP_RANK_FAILED, rank == 1), 'one rank fails')
    end subroutine
end program
