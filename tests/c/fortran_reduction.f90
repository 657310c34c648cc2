! reduction(+:total), for the compilers that can declare it.
program fortran_reduction
    use, intrinsic :: iso_fortran_env, only: real64
    use efp
    use omp_lib, only: omp_get_num_threads
    implicit none

    real(real64), parameter :: big = 2.0_real64**80
    type(efp_total) :: mass, pair(2)
    integer :: k, round, threads

    mass = efp_total(big)
    threads = 0
    do round = 1, 5
        !$omp parallel do num_threads(2) schedule(static, 1) reduction(+:mass, pair) reduction(max:threads)
        do k = 1, 64
            threads = omp_get_num_threads()
            call efp_add(mass, k)
            call efp_add(pair, [1, k])
        end do
    end do
    if (threads /= 2) error stop 'two threads'
    if (efp_value(mass - efp_total(big)) /= 5*2080) error stop 'a reduction'
    if (any(efp_value(pair) /= 5*[64, 2080])) error stop 'a reduction of an array'
    print '(a)', 'passed'
end program
