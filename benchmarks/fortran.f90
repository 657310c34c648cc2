! efp beside plain Fortran at -O3, on two ranks. Each figure is the best of many short repeats.
! docs/benchmarks/models.rst tells how to build it.
module plain
    use, intrinsic :: iso_fortran_env, only: real64
    implicit none
contains
    subroutine plain_layers(T, area, wet, halo, sums)
        real(real64), intent(in), contiguous :: T(:, :, :), area(:, :)
        logical, intent(in), contiguous :: wet(:, :, :)
        integer, intent(in) :: halo
        real(real64), intent(out) :: sums(:)
        real(real64) :: total
        integer :: i, j, k
        do k = 1, size(T, 3)
            total = 0
            do j = 1 + halo, size(T, 2) - halo
                do i = 1 + halo, size(T, 1) - halo
                    if (wet(i, j, k)) total = total + T(i, j, k)*area(i, j)
                end do
            end do
            sums(k) = total
        end do
    end subroutine

    subroutine plain_assembly(force, contributions, node)
        real(real64), intent(out), contiguous :: force(:)
        real(real64), intent(in), contiguous :: contributions(:)
        integer, intent(in), contiguous :: node(:)
        integer :: i
        force = 0
        do i = 1, size(node)
            force(node(i)) = force(node(i)) + contributions(i)
        end do
    end subroutine

    subroutine plain_csr(y, starts, columns, entries, x)
        real(real64), intent(out), contiguous :: y(:)
        integer, intent(in), contiguous :: starts(:), columns(:)
        real(real64), intent(in), contiguous :: entries(:), x(:)
        real(real64) :: total
        integer :: i, k
        do i = 1, size(y)
            total = 0
            do k = starts(i), starts(i + 1) - 1
                total = total + entries(k)*x(columns(k))
            end do
            y(i) = total
        end do
    end subroutine

    subroutine plain_basins(T, area, basin, halo, sums)
        real(real64), intent(in), contiguous :: T(:, :, :), area(:, :)
        integer, intent(in), contiguous :: basin(:, :)
        integer, intent(in) :: halo
        real(real64), intent(out) :: sums(:)
        integer :: i, j, k
        sums = 0
        do k = 1, size(T, 3)
            do j = 1 + halo, size(T, 2) - halo
                do i = 1 + halo, size(T, 1) - halo
                    if (basin(i, j) > 0) sums(basin(i, j)) = sums(basin(i, j)) + T(i, j, k)*area(i, j)
                end do
            end do
        end do
    end subroutine
end module

program fortran
    use, intrinsic :: iso_fortran_env, only: real64
    use efp
    use mpi_f08
    use plain
    implicit none

    integer, parameter :: halo = 4, nz = 75, repeats = 100
    integer :: rank, ranks
    real(real64), volatile :: sink
    real(real64) :: best(2), started

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    if (ranks /= 2) error stop 'run this on two ranks'
    if (rank == 0) print '(a, t41, 4a10)', 'microseconds', 'plain', 'efp', 'ratio', 'target'
    call time_layers('layers of 360 x 180 x 75', 360, 180, 1, 1.0)
    call time_layers('layers of 32 x 32 x 75', 32, 32, 5, 0.6)
    call time_dot('dot of 1e2, with allreduce', 100, 100, 0.4)
    call time_dot('dot of 1e4, with allreduce', 10000, 40, 1.0)
    call time_dot('dot of 1e6, with allreduce', 1000000, 1, 1.0)
    call time_dot('dot of 1e2, one rank', 100, 100)
    call time_basins()
    call time_mesh('960,000 terms by node', .false.)
    call time_mesh('the same, with shared nodes', .true.)
    call time_sparse('CSR of 160,000 rows of 9', 'alone')
    call time_sparse('the same, with shared rows', 'shared')
    call time_sparse('the same, with a communicator', 'across')
    call time_matmul('matmul of 8 x 8 x 8', 8, 8, 8, .false.)
    call time_matmul('matmul of 400 x 400 x 400', 400, 400, 400, .false.)
    call time_matmul('matmul of 2,000 x 2,000 and a vector', 2000, 2000, 1, .false.)
    call time_matmul('matmul of a vector and 2,000 x 2,000', 1, 2000, 2000, .false.)
    call time_matmul('matmul of 50 x 2e4 x 50, with allreduce', 50, 20000, 50, .true.)
    call time_statistics()
    call time_scalars()
    call time_products()
    call time_allreduce()
    call MPI_Finalize()

contains

    subroutine start()
        call MPI_Barrier(MPI_COMM_WORLD)
        started = MPI_Wtime()
    end subroutine

    ! Side 1 is plain Fortran, and side 2 is efp.
    subroutine finish(side, repeat)
        integer, intent(in) :: side, repeat
        if (repeat == 1) best(side) = huge(best)
        best(side) = min(best(side), MPI_Wtime() - started)
    end subroutine

    subroutine show(name, calls, wanted)
        character(*), intent(in) :: name
        integer, intent(in) :: calls
        real, intent(in), optional :: wanted
        if (rank > 0) return
        write (*, '(a, t41, 2g10.3, f10.2)', advance='no') name, 1e6*best/calls, best(1)/best(2)
        if (present(wanted)) write (*, '(f10.2)', advance='no') wanted
        write (*, *)
    end subroutine

    ! A continent that widens with depth, so that the plain loop's branch is predicted.
    subroutine time_layers(name, nx, ny, calls, wanted)
        character(*), intent(in) :: name
        integer, intent(in) :: nx, ny, calls
        real, intent(in) :: wanted
        real(real64), allocatable :: T(:, :, :), area(:, :)
        logical, allocatable :: wet(:, :, :)
        type(efp_total), allocatable :: layers(:)
        real(real64) :: sums(nz)
        integer :: i, j, k, repeat
        allocate (T(1 - halo:nx + halo, 1 - halo:ny + halo, nz), layers(nz))
        allocate (area(1 - halo:nx + halo, 1 - halo:ny + halo))
        allocate (wet(1 - halo:nx + halo, 1 - halo:ny + halo, nz))
        call random_number(T)
        call random_number(area)
        T = 30*T - 2
        area = 1e10*(area + 0.1)
        do concurrent(i=1 - halo:nx + halo, j=1 - halo:ny + halo, k=1:nz)
            wet(i, j, k) = (real(i)/nx - 0.5)**2 + (real(j)/ny - 0.5)**2 > 0.07 + 0.05*k/nz
        end do
        do repeat = 1, repeats
            call start()
            do i = 1, calls
                call plain_layers(T, area, wet, halo, sums)
                sink = sum(sums)
            end do
            call finish(1, repeat)
            call start()
            do i = 1, calls
                layers = efp_total()
                call efp_add(layers, T(1:nx, 1:ny, :), weights=area(1:nx, 1:ny), mask=wet(1:nx, 1:ny, :))
                sink = sum(efp_value(layers))
            end do
            call finish(2, repeat)
        end do
        if (any(abs(efp_value(layers) - sums) > 1e-9*sums)) error stop 'the sums differ'
        call show(name, calls, wanted)
    end subroutine

    ! Without a target, there is no allreduce.
    subroutine time_dot(name, n, calls, wanted)
        character(*), intent(in) :: name
        integer, intent(in) :: n, calls
        real, intent(in), optional :: wanted
        real(real64), allocatable :: x(:), y(:)
        real(real64) :: rho
        integer :: i, repeat
        allocate (x(n), y(n))
        call random_number(x)
        call random_number(y)
        x = x - 0.5
        do repeat = 1, repeats
            call start()
            do i = 1, calls
                x(1) = 1.0/i
                rho = dot_product(x, y)
                if (present(wanted)) &
                    call MPI_Allreduce(MPI_IN_PLACE, rho, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
                sink = rho
            end do
            call finish(1, repeat)
            call start()
            do i = 1, calls
                x(1) = 1.0/i
                if (present(wanted)) then
                    sink = efp_dot(x, y, MPI_COMM_WORLD)
                else
                    sink = efp_dot(x, y)
                end if
            end do
            call finish(2, repeat)
        end do
        call show(name, calls, wanted)
    end subroutine

    ! Five basins in each hemisphere, around one continent.
    subroutine time_basins()
        integer, parameter :: nx = 360, ny = 180
        real(real64), allocatable :: T(:, :, :), area(:, :)
        integer, allocatable :: basin(:, :)
        type(efp_total) :: basins(10)
        real(real64) :: sums(10)
        integer :: i, j, repeat
        allocate (T(1 - halo:nx + halo, 1 - halo:ny + halo, nz))
        allocate (area(1 - halo:nx + halo, 1 - halo:ny + halo))
        allocate (basin(1 - halo:nx + halo, 1 - halo:ny + halo))
        call random_number(T)
        call random_number(area)
        T = 30*T - 2
        area = 1e10*(area + 0.1)
        basin = 0
        do concurrent(i=1:nx, j=1:ny, (real(i)/nx - 0.5)**2 + (real(j)/ny - 0.5)**2 > 0.09)
            basin(i, j) = 1 + mod(i + j/3, nx)*5/nx + merge(5, 0, j > ny/2)
        end do
        do repeat = 1, repeats
            call start()
            call plain_basins(T, area, basin, halo, sums)
            call finish(1, repeat)
            call start()
            basins = efp_total()
            call efp_add(basins, T(1:nx, 1:ny, :), by=basin(1:nx, 1:ny), weights=area(1:nx, 1:ny))
            call finish(2, repeat)
        end do
        if (any(abs(efp_value(basins) - sums) > 1e-9*sums)) error stop 'the sums differ'
        call show('ten basins of 360 x 180 x 75', 1, 1.0)
    end subroutine

    ! Each rank has the triangles of a square. If they share nodes, those are the first row of each.
    subroutine time_mesh(name, shares)
        character(*), intent(in) :: name
        logical, intent(in) :: shares
        integer, parameter :: side = 400, row = side + 1, corners(6) = [1, 2, row + 1, 2, row + 2, row + 1]
        real(real64), allocatable :: contributions(:), force(:), exact(:)
        integer, allocatable :: node(:)
        real(real64) :: received(row)
        type(efp_shared) :: shared
        integer :: i, repeat
        allocate (node(6*side**2), contributions(6*side**2), force(row**2), exact(row**2))
        do i = 0, side**2 - 1
            node(6*i + 1:6*i + 6) = i + i/side + corners
        end do
        call random_number(contributions)
        contributions = sin(7*contributions)
        call efp_share(shared, [(merge(i, i + rank*size(force), i <= row), i=1, size(force))], MPI_COMM_WORLD)
        do repeat = 1, repeats
            call start()
            call plain_assembly(force, contributions, node)
            if (shares) then
                call MPI_Sendrecv(force, row, MPI_DOUBLE_PRECISION, 1 - rank, 0, received, row, &
                                  MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
                force(:row) = force(:row) + received
            end if
            call finish(1, repeat)
            call start()
            if (shares) call efp_sum_by(exact, contributions, node, shared)
            if (.not. shares) call efp_sum_by(exact, contributions, node)
            call finish(2, repeat)
        end do
        call efp_destroy(shared)
        if (any(abs(exact - force) > 1e-9)) error stop 'the sums differ'
        call show(name, 1, 0.5)
    end subroutine

    ! A stencil of nine points on a square. If the ranks share rows, those are the first line of each.
    subroutine time_sparse(name, way)
        character(*), intent(in) :: name, way
        integer, parameter :: side = 400, n = side**2, &
                              stencil(9) = [-side - 1, -side, 1 - side, -1, 0, 1, side - 1, side, side + 1]
        real(real64), allocatable :: entries(:), x(:), y(:), exact(:)
        integer, allocatable :: starts(:), columns(:)
        real(real64) :: received(side)
        type(efp_shared) :: shared
        integer :: i, repeat
        allocate (starts(n + 1), columns(9*n), entries(9*n), x(n), y(n), exact(n))
        starts(1) = 1
        do i = 1, n
            starts(i + 1) = 9*i + 1
            columns(9*i - 8:9*i) = modulo(i - 1 + stencil, n) + 1
        end do
        call random_number(entries)
        call random_number(x)
        entries = sin(7*entries)
        x = sin(7*x)
        call efp_share(shared, [(merge(i, i + rank*size(x), i <= side), i=1, size(x))], MPI_COMM_WORLD)
        do repeat = 1, repeats/4
            call start()
            call plain_csr(y, starts, columns, entries, x)
            if (way == 'across') then
                call MPI_Allreduce(MPI_IN_PLACE, y, n, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
            else if (way == 'shared') then
                call MPI_Sendrecv(y, side, MPI_DOUBLE_PRECISION, 1 - rank, 0, received, side, &
                                  MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
                y(:side) = y(:side) + received
            end if
            call finish(1, repeat)
            call start()
            if (way == 'alone') call efp_csr_matvec(exact, starts, columns, entries, x)
            if (way == 'shared') call efp_csr_matvec(exact, starts, columns, entries, x, shared)
            if (way == 'across') call efp_csr_matvec(exact, starts, columns, entries, x, MPI_COMM_WORLD)
            call finish(2, repeat)
        end do
        call efp_destroy(shared)
        if (any(abs(exact - y) > 1e-9)) error stop 'the products differ'
        call show(name, 1)
    end subroutine

    ! A length of 1 makes a vector.
    subroutine time_matmul(name, rows, depth, columns, across)
        character(*), intent(in) :: name
        integer, intent(in) :: rows, depth, columns
        logical, intent(in) :: across
        real(real64), allocatable :: a(:, :), b(:, :), c(:, :), exact(:, :)
        integer :: calls, i, repeat
        allocate (a(rows, depth), b(depth, columns), c(rows, columns), exact(rows, columns))
        call random_number(a)
        call random_number(b)
        a = sin(7*a)
        b = sin(7*b)
        calls = merge(100, 1, size(a) < 1000)
        do repeat = 1, repeats/4
            call start()
            do i = 1, calls
                a(1, 1) = 1.0/i
                if (columns == 1) c(:, 1) = matmul(a, b(:, 1))
                if (rows == 1) c(1, :) = matmul(a(1, :), b)
                if (rows > 1 .and. columns > 1) c = matmul(a, b)
                sink = c(1, 1)
            end do
            if (across) &
                call MPI_Allreduce(MPI_IN_PLACE, c, size(c), MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
            call finish(1, repeat)
            call start()
            do i = 1, calls
                a(1, 1) = 1.0/i
                if (columns == 1) exact(:, 1) = efp_matmul(a, b(:, 1))
                if (rows == 1) exact(1, :) = efp_matmul(a(1, :), b)
                if (rows > 1 .and. columns > 1 .and. .not. across) exact = efp_matmul(a, b)
                if (across) exact = efp_matmul(a, b, MPI_COMM_WORLD)
            end do
            call finish(2, repeat)
        end do
        if (any(abs(exact - c) > 1e-9)) error stop 'the products differ'
        call show(name, calls)
    end subroutine

    ! The plain variance takes two passes, and neither side sends a message.
    subroutine time_statistics()
        integer, parameter :: n = 1000000
        real(real64), allocatable :: x(:), w(:)
        logical, allocatable :: wet(:)
        real(real64) :: weight, mean
        integer :: i, repeat
        allocate (x(n), w(n))
        call random_number(x)
        call random_number(w)
        wet = [(mod(i, 360) > 100, i=1, n)]
        do repeat = 1, repeats
            call start()
            weight = 0
            mean = 0
            do i = 1, n
                weight = weight + w(i)
                mean = mean + w(i)*x(i)
            end do
            sink = sum(w*(x - mean/weight)**2)/weight
            call finish(1, repeat)
            call start()
            sink = efp_var(x, weights=w)
            call finish(2, repeat)
        end do
        call show('weighted variance of 1e6', 1)
        do repeat = 1, repeats
            call start()
            sink = maxval(x, wet)
            call finish(1, repeat)
            call start()
            sink = efp_max(x, mask=wet)
            call finish(2, repeat)
        end do
        call show('masked maximum of 1e6', 1)
    end subroutine

    subroutine time_scalars()
        integer, parameter :: n = 100000
        real(real64), allocatable :: x(:)
        real(real64) :: total
        type(efp_total) :: exact
        integer :: i, repeat
        allocate (x(n))
        call random_number(x)
        do repeat = 1, repeats
            call start()
            total = sink
            do i = 1, n
                total = total + x(i)
            end do
            sink = total
            call finish(1, repeat)
            call start()
            do i = 1, n
                call efp_add(exact, x(i))
            end do
            call finish(2, repeat)
        end do
        call show('adding one scalar', n, 0.1)
    end subroutine

    ! The peer here is efp itself, given the rounded product.
    subroutine time_products()
        integer, parameter :: n = 100000
        real(real64), allocatable :: x(:), w(:)
        type(efp_total) :: total
        integer :: i, repeat
        allocate (x(n), w(n))
        call random_number(x)
        call random_number(w)
        do repeat = 1, repeats
            call start()
            do i = 1, n
                call efp_add(total, x(i)*w(i))
            end do
            call finish(1, repeat)
            call start()
            do i = 1, n
                call efp_add(total, x(i), weights=w(i))
            end do
            call finish(2, repeat)
        end do
        call show('weights=w beside efp_add(t, x*w)', n, 0.4)
    end subroutine

    subroutine time_allreduce()
        integer, parameter :: n = 1000000
        real(real64), allocatable :: x(:)
        integer :: repeat
        allocate (x(n))
        do repeat = 1, repeats
            call random_number(x)
            call start()
            call MPI_Allreduce(MPI_IN_PLACE, x, n, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
            call finish(1, repeat)
            call random_number(x)
            call start()
            call efp_allreduce(x, MPI_COMM_WORLD)
            call finish(2, repeat)
        end do
        call show('allreduce of 1e6 reals', 1, 0.7)
    end subroutine
end program
