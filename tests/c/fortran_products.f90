! mpi_products.c, in Fortran. Each matrix is the transpose of that in C, so they lie alike in memory.
program fortran_products
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use efp
    use mpi
    implicit none

    integer, parameter :: rows = 6, depth = 50, width = 5, per_row = 20
    integer(int64) :: bits(rows*(width + 2), 4)
    real(real64) :: a(depth, rows), b(width, depth), x(depth), y(rows, 2)
    integer :: columns(rows*per_row), starts(0:rows), world_rank, rank, ranks, comm, most, first, last
    logical :: is_own(rows*per_row)
    type(efp_shared) :: shared
    integer :: k, error

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
    a = reshape(terms(size(a), 1), shape(a))
    b = reshape(terms(size(b), 2), shape(b))
    x = terms(depth, 4)
    columns = [(mod(k*k, depth) + 1, k=0, size(columns) - 1)]
    do most = 1, 4
        call MPI_Comm_split(MPI_COMM_WORLD, world_rank/most, 0, comm, error)
        call MPI_Comm_rank(comm, rank, error)
        call MPI_Comm_size(comm, ranks, error)
        first = rank*depth/ranks + 1
        last = (rank + 1)*depth/ranks
        call multiply(efp_matmul(b(:, first:last), a(first:last, :), comm))
        call MPI_Comm_free(comm, error)
        if (any(bits(:, most) /= bits(:, 1))) error stop 'the number of ranks matters'
    end do
    call efp_destroy(shared)
    call MPI_Finalize(error)
    print '(i0, *(1x, z16.16))', world_rank, bits(:, 1)

contains

    function terms(n, seed)
        integer, intent(in) :: n, seed
        real(real64) :: terms(n)
        integer :: i
        do i = 0, n - 1
            terms(i + 1) = scale((mod(i*7919 + seed, 2001) - 1000)/7.0_real64, mod(i + seed, 11)*9 - 50)
        end do
    end function

    ! Makes the sparse products, and keeps them after the dense one.
    subroutine multiply(dense)
        real(real64), intent(in) :: dense(:, :)
        real(real64), allocatable :: entries(:)
        integer, allocatable :: own(:)
        is_own = columns >= first .and. columns <= last
        starts = [(count(is_own(:k*per_row)) + 1, k=0, rows)]
        own = pack(columns - first + 1, is_own)
        entries = pack(terms(size(columns), 3), is_own)
        call efp_csr_matvec(y(:, 1), starts, own, entries, x(first:last), comm)
        call efp_share(shared, [(k, k=1, rows)], comm)
        call efp_csr_matvec(y(:, 2), starts, own, entries, x(first:last), shared)
        bits(:, most) = transfer([dense, y], bits(:, 1))
    end subroutine
end program
