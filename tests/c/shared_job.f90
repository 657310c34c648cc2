! The collectives that examples/heat.f90 leaves out, in one job with shared_job.py.
program shared_job
    use, intrinsic :: iso_fortran_env, only: real32, real64
    use efp
    use mpi_f08
    implicit none

    real(real64) :: field(0:101, 30)
    real(real32) :: single(3)
    type(efp_total) :: layers(20)
    type(efp_request) :: request
    integer :: i, status

    call MPI_Init()
    field(1:100, :) = reshape([(i, i=1, 3000)], [100, 30])
    call efp_allreduce(field(1:100, :), MPI_COMM_WORLD)
    if (any(field(1:100, :) /= reshape([(3*i, i=1, 3000)], [100, 30]))) error stop 'a large section'
    single = [1, 2, 3]
    call efp_allreduce(single, MPI_COMM_WORLD)
    if (any(single /= [3, 6, 9])) error stop 'real32'
    call efp_add(layers, [(i, i=1, 20)])
    call efp_iallreduce(layers, MPI_COMM_WORLD, request)
    call efp_wait(request, layers)
    call efp_iallreduce(layers(:2), MPI_COMM_WORLD, request)
    call efp_wait(request, layers(:2))
    if (any(efp_value(layers) /= [9, 18, (3*i, i=3, 20)])) error stop 'requests'
    call efp_allreduce(layers, MPI_COMM_WORLD, status)
    if (status /= EFP_RANK_FAILED) error stop 'a Python rank that fails'
    call MPI_Finalize()
    print '(a)', 'passed'
end program
