! One rank of a heat budget. It can share a job with heat.c and heat.py.
program heat
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use efp
    use mpi_f08
    implicit none

    integer, parameter :: all_cells = 30000
    integer :: rank, ranks, i
    integer, allocatable :: cells(:)
    real(real64), allocatable :: flux(:), area(:)
    real(real64) :: sums(4)
    type(efp_total) :: totals(2)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    cells = [(i, i=rank, all_cells - 1, ranks)]
    flux = scale((mod(cells*7919, 2001) - 1000)/7.0_real64, mod(cells, 41) - 20)
    area = 1e9_real64/(1 + mod(cells, 97))

    ! Exact totals do not depend on how the cells are shared out.
    call efp_add(totals(1), flux)
    call efp_add(totals(2), flux, weights=area)
    call efp_allreduce(totals, MPI_COMM_WORLD)
    sums(1:2) = efp_value(totals)

    ! Plain numbers, one from each rank, are summed in place and rounded once.
    sums(3:4) = [flux(1), area(1)]
    call efp_allreduce(sums(3:4), MPI_COMM_WORLD)

    print '(a, 4(1x, z16.16))', 'Fortran', transfer(sums, [0_int64])
    call MPI_Finalize()
end program
