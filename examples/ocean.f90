! Heat spreads through a periodic ocean with an island, and a report shows how well it is conserved.
! The output is the same on any number of ranks and threads:
!
!     OMP_NUM_THREADS=2 mpiexec -n 3 ./ocean
program ocean
    use, intrinsic :: iso_fortran_env, only: real64
    use efp
    use mpi_f08
    implicit none

    integer, parameter :: nx = 48, ny = 30, nz = 5, steps = 60
    real(real64), parameter :: mixing = 1e8_real64
    integer :: rank, ranks, js, je, step
    ! Each rank has the rows js to je, and a halo of one cell.
    real(real64), allocatable :: T(:, :, :), change(:, :, :), area(:, :), warming(:, :)
    logical, allocatable :: wet(:, :, :)
    type(efp_total) :: heat0, influx

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    js = rank*ny/ranks + 1
    je = (rank + 1)*ny/ranks
    call set_up()
    heat0 = heat()
    do step = 1, steps
        call fill_halo()
        call advance()
        if (mod(step, 20) == 0) call report()
    end do
    call MPI_Finalize()

contains

    subroutine set_up()
        integer :: i, j, k, x, y
        allocate (T(0:nx + 1, js - 1:je + 1, nz), wet(0:nx + 1, js - 1:je + 1, nz))
        allocate (area(0:nx + 1, js - 1:je + 1), warming(nx, js:je), change(nx, js:je, nz))
        do j = js - 1, je + 1
            do i = 0, nx + 1
                x = modulo(i, nx)
                y = modulo(j, ny)
                area(i, j) = 1e9_real64*(1 + y*(ny - y)/700.0_real64)
                do k = 1, nz
                    wet(i, j, k) = (x - 20)**2 + (y - 14)**2 > 9*k
                    T(i, j, k) = merge(25.0_real64/k + mod(7*x + 3*y, 11)/3.0_real64, 1e20_real64, &
                                       wet(i, j, k))
                end do
            end do
        end do
        warming = spread([((j - 12)/9e2_real64, j=js, je)], 1, nx)
    end subroutine

    subroutine fill_halo()
        real(real64) :: sent(nx, nz), received(nx, nz)
        integer :: side
        do side = -1, 1, 2
            sent = T(1:nx, merge(js, je, side < 0), :)
            call MPI_Sendrecv(sent, nx*nz, MPI_DOUBLE_PRECISION, modulo(rank + side, ranks), 0, &
                              received, nx*nz, MPI_DOUBLE_PRECISION, modulo(rank - side, ranks), &
                              0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
            T(1:nx, merge(je + 1, js - 1, side < 0), :) = received
        end do
        T(0, :, :) = T(nx, :, :)
        T(nx + 1, :, :) = T(1, :, :)
    end subroutine

    pure real(real64) function inflow(i, j, k, di, dj)
        integer, intent(in) :: i, j, k, di, dj
        inflow = merge(mixing*(T(i + di, j + dj, k) - T(i, j, k)), 0.0_real64, &
                       wet(i + di, j + dj, k))
    end function

    subroutine advance()
        integer :: i, j, k
        !$omp parallel do private(i, k)
        do j = js, je
            do k = 1, nz
                do i = 1, nx
                    change(i, j, k) = (inflow(i, j, k, -1, 0) + inflow(i, j, k, 1, 0) + &
                                       inflow(i, j, k, 0, -1) + inflow(i, j, k, 0, 1))/area(i, j)
                end do
            end do
            change(:, j, 1) = change(:, j, 1) + warming(:, j)
            ! The order in which the threads add changes no bit.
            !$omp critical
            call efp_add(influx, warming(:, j), weights=area(1:nx, j), mask=wet(1:nx, j, 1))
            !$omp end critical
        end do
        where (wet(1:nx, js:je, :)) T(1:nx, js:je, :) = T(1:nx, js:je, :) + change
    end subroutine

    type(efp_total) function heat()
        call efp_add(heat, T(1:nx, js:je, :), weights=area(1:nx, js:je), mask=wet(1:nx, js:je, :))
    end function

    subroutine report()
        type(efp_total) :: drift, layers(nz)
        real(real64) :: mean
        drift = heat() - heat0 - influx
        call efp_allreduce(drift, MPI_COMM_WORLD)
        call efp_add(layers, T(1:nx, js:je, :), weights=area(1:nx, js:je), mask=wet(1:nx, js:je, :))
        call efp_allreduce(layers, MPI_COMM_WORLD)
        mean = efp_mean(T(1:nx, js:je, :), MPI_COMM_WORLD, weights=area(1:nx, js:je), &
                        mask=wet(1:nx, js:je, :))
        if (rank > 0) return
        print '(a, i3, 2(a, es24.16))', 'step', step, '  mean', mean, '  drift', efp_value(drift)
        print '(a, *(es24.16))', '  layers', efp_value(layers)
    end subroutine
end program
