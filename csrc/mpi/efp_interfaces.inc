! The functions of efp.h, efp_mpi.h, efp_fortran.c and the C library that efp.f90 calls.
interface
    pure subroutine c_describe(code, text, room) bind(c, name='efp_fortran_describe')
        import
        integer(c_int), value :: code
        character(kind=c_char), intent(out) :: text(*)
        integer(c_size_t), value :: room
    end subroutine
    pure subroutine c_add(totals, count, sections, code) bind(c, name='efp_fortran_add')
        import
        type(c_ptr), value :: totals
        integer(c_ptrdiff_t), value :: count
        type(section), intent(in) :: sections(3)
        integer(c_int), intent(out) :: code
    end subroutine
    pure subroutine c_add_scalar(total, scalar, type, code) bind(c, name='efp_fortran_add_scalar')
        import
        type(c_ptr), value :: total, scalar
        integer(c_int), value :: type
        integer(c_int), intent(out) :: code
    end subroutine
    pure subroutine c_add_product(total, scalar, type, weight, weight_type, code) &
        bind(c, name='efp_fortran_add_product')
        import
        type(c_ptr), value :: total, scalar, weight
        integer(c_int), value :: type, weight_type
        integer(c_int), intent(out) :: code
    end subroutine
    pure subroutine c_merge(totals, others, count, sign, code) bind(c, name='efp_fortran_merge')
        import
        type(c_ptr), value :: totals, others
        integer(c_size_t), value :: count
        integer(c_int), value :: sign
        integer(c_int), intent(out) :: code
    end subroutine
    pure subroutine c_round(total, divisor, type, rounded) bind(c, name='efp_fortran_round')
        import
        type(efp_total), intent(in) :: total
        type(efp_total), intent(in), optional :: divisor
        integer(c_int), value :: type
        type(*), intent(inout) :: rounded
    end subroutine
    pure integer(c_int) function c_equal(a, b) bind(c, name='efp_total_equal')
        import
        type(efp_total), intent(in) :: a, b
    end function
    pure real(c_double) function c_truncate(x) bind(c, name='efp_truncate')
        import
        real(c_double), value :: x
    end function
    integer(c_int) function c_compute(statistic, sections, ddof, comm, rounded) &
        bind(c, name='efp_fortran_compute')
        import
        integer(c_int), value :: statistic
        type(section), intent(in) :: sections(3)
        real(c_double), value :: ddof
        integer(c_int64_t), intent(in), optional :: comm
        real(c_double), intent(inout) :: rounded
    end function
    integer(c_int) function c_to_list(totals, count, list) bind(c, name='efp_total_to_list')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: count
        type(c_ptr), intent(out) :: list
    end function
    integer(c_int) function c_from_list(list, totals, count) bind(c, name='efp_total_from_list')
        import
        type(c_ptr), value :: list, totals
        integer(c_size_t), value :: count
    end function
    subroutine c_destroy(list) bind(c, name='efp_destroy')
        import
        type(c_ptr), value :: list
    end subroutine
    integer(c_size_t) function c_count(list) bind(c, name='efp_count')
        import
        type(c_ptr), value :: list
    end function
    integer(c_int) function c_to_bytes(list, bytes, n) bind(c, name='efp_to_bytes')
        import
        type(c_ptr), value :: list
        type(c_ptr), intent(out) :: bytes
        integer(c_size_t), intent(out) :: n
    end function
    integer(c_int) function c_from_bytes(bytes, n, list) bind(c, name='efp_from_bytes')
        import
        integer(c_int8_t), intent(in) :: bytes(*)
        integer(c_size_t), value :: n
        type(c_ptr), intent(inout) :: list
    end function
    integer(c_int) function c_to_transport(list, ranks, buffer) bind(c, name='efp_to_transport')
        import
        type(c_ptr), value :: list
        integer(c_size_t), value :: ranks
        real(c_double), intent(inout) :: buffer(*)
    end function
    integer(c_int) function c_from_transport(buffer, n, list) bind(c, name='efp_from_transport')
        import
        real(c_double), intent(in) :: buffer(*)
        integer(c_size_t), value :: n
        type(c_ptr), intent(inout) :: list
    end function
    integer(c_int) function c_allreduce(totals, count, capacity, ranks) &
        bind(c, name='efp_fortran_allreduce')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: count, capacity
        type(partners), intent(in) :: ranks
    end function
    integer(c_int) function c_allreduce_array(values, capacity, ranks) &
        bind(c, name='efp_fortran_allreduce_array')
        import
        type(section), intent(in) :: values
        integer(c_size_t), value :: capacity
        type(partners), intent(in) :: ranks
    end function
    pure subroutine c_add_by(totals, count, sections, code) bind(c, name='efp_fortran_add_by')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: count
        type(section), intent(in) :: sections(4)
        integer(c_int), intent(out) :: code
    end subroutine
    integer(c_int) function c_sum_by(sections, ranks) bind(c, name='efp_fortran_sum_by')
        import
        type(section), intent(in) :: sections(5)
        type(partners), intent(in), optional :: ranks
    end function
    integer(c_int) function c_matmul(sections, comm) bind(c, name='efp_fortran_matmul')
        import
        type(section), intent(in) :: sections(3)
        integer(c_int64_t), intent(in), optional :: comm
    end function
    integer(c_int) function c_csr_matvec(sections, ranks) bind(c, name='efp_fortran_csr_matvec')
        import
        type(section), intent(in) :: sections(5)
        type(partners), intent(in), optional :: ranks
    end function
    integer(c_int) function c_share(global_ids, comm, made) bind(c, name='efp_fortran_share')
        import
        type(section), intent(in) :: global_ids
        integer(c_int64_t), value :: comm
        type(c_ptr), intent(inout) :: made
    end function
    pure integer(c_size_t) function c_count_shared(made) bind(c, name='efp_shared_count')
        import
        type(c_ptr), value :: made
    end function
    integer(c_int) function c_owned(made, owned) bind(c, name='efp_shared_owned')
        import
        type(c_ptr), value :: made
        integer(c_int8_t), intent(out) :: owned(*)
    end function
    subroutine c_destroy_shared(made) bind(c, name='efp_shared_destroy')
        import
        type(c_ptr), value :: made
    end subroutine
    integer(c_int) function c_iallreduce(totals, count, capacity, comm, request) &
        bind(c, name='efp_fortran_iallreduce')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: count, capacity
        integer(c_int64_t), value :: comm
        type(c_ptr), intent(out) :: request
    end function
    integer(c_int) function c_test(request, arrived) bind(c, name='efp_mpi_test')
        import
        type(c_ptr), value :: request
        integer(c_int), intent(inout) :: arrived
    end function
    integer(c_int) function c_wait(request, totals, count) bind(c, name='efp_mpi_wait')
        import
        type(c_ptr), intent(inout) :: request
        type(c_ptr), value :: totals
        integer(c_size_t), value :: count
    end function
    subroutine c_free(memory) bind(c, name='free')
        import
        type(c_ptr), value :: memory
    end subroutine
end interface
