! shared_mesh.py, in Fortran.
program shared_mesh
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use efp
    use mpi_f08
    implicit none

    integer, parameter :: terms = 200
    integer(int64), allocatable :: global_ids(:)
    real(real64), allocatable :: results(:, :)
    type(efp_total), allocatable :: totals(:)
    real(real64) :: values(terms), weights(terms)
    type(efp_shared) :: shared
    integer :: nodes(terms), rank, n, k, status

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    global_ids = pack([(k*2_int64**40, k=11, 0, -1)], [(mod(k, rank + 2) /= 1, k=11, 0, -1)])
    n = size(global_ids)
    do k = 0, terms - 1
        nodes(k + 1) = mod(k*7 + rank, n) + 1
        values(k + 1) = scale((mod(k*7919 + rank*31, 2001) - 1000)/7.0_real64, mod(k, 41)*5 - 100)
        weights(k + 1) = 1e9_real64/(1 + mod(k, 97))
    end do
    allocate (results(n, 5), totals(n))
    call efp_share(shared, global_ids, MPI_COMM_WORLD)
    call efp_sum_by(results(:, 1), values, nodes + merge(1, 0, rank == 1), shared, status=status)
    if (status /= merge(EFP_BAD_ID, EFP_RANK_FAILED, rank == 1)) error stop 'a bad id on rank 1'
    call efp_sum_by(results(:, 1), values, nodes, shared)
    call efp_sum_by(results(:, 2), values, nodes, shared, weights=weights)
    results(:, 3) = values(:n)
    call efp_allreduce(results(:, 3), shared)
    call efp_add(totals, values, by=nodes)
    call efp_allreduce(totals, shared)
    results(:, 4) = efp_value(totals)
    call efp_csr_matvec(results(:, 5), [(k*terms/n + 1, k=0, n)], nodes, weights, values(:n), shared)
    call efp_destroy(shared)
    call MPI_Finalize()
    print '(i0, *(1x, z16.16))', rank, transfer(results, [0_int64])
end program
