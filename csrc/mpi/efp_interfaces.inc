! The functions of efp.h, efp_mpi.h and the C library that efp.f90 calls.
interface
    type(c_ptr) function c_describe(status) bind(c, name='efp_describe')
        import
        integer(c_int), value :: status
    end function
    integer(c_int) function c_create(count, zeros) bind(c, name='efp_create')
        import
        integer(c_size_t), value :: count
        type(c_ptr), intent(out) :: zeros
    end function
    subroutine c_destroy(totals) bind(c, name='efp_destroy')
        import
        type(c_ptr), value :: totals
    end subroutine
    integer(c_size_t) function c_count(totals) bind(c, name='efp_count')
        import
        type(c_ptr), value :: totals
    end function
    integer(c_int) function c_add(totals, index, values, n) bind(c, name='efp_add')
        import
        type(c_ptr), value :: totals, values
        integer(c_size_t), value :: index, n
    end function
    integer(c_int) function c_add_floats(totals, index, values, n) bind(c, name='efp_add_floats')
        import
        type(c_ptr), value :: totals, values
        integer(c_size_t), value :: index, n
    end function
    integer(c_int) function c_add_products(totals, index, values, weights, n) &
        bind(c, name='efp_add_products')
        import
        type(c_ptr), value :: totals, values, weights
        integer(c_size_t), value :: index, n
    end function
    integer(c_int) function c_merge(totals, other, sign) bind(c, name='efp_merge')
        import
        type(c_ptr), value :: totals, other
        integer(c_int), value :: sign
    end function
    integer(c_int) function c_value(totals, index, rounded) bind(c, name='efp_value')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: index
        real(c_double), intent(inout) :: rounded
    end function
    integer(c_int) function c_poison(totals, index, counts) bind(c, name='efp_poison')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: index
        real(c_double), intent(inout) :: counts(3)
    end function
    integer(c_int) function c_to_bytes(totals, bytes, n) bind(c, name='efp_to_bytes')
        import
        type(c_ptr), value :: totals
        type(c_ptr), intent(out) :: bytes
        integer(c_size_t), intent(out) :: n
    end function
    integer(c_int) function c_from_bytes(bytes, n, totals) bind(c, name='efp_from_bytes')
        import
        integer(c_int8_t), intent(in) :: bytes(*)
        integer(c_size_t), value :: n
        type(c_ptr), intent(out) :: totals
    end function
    integer(c_int) function c_to_transport(totals, ranks, buffer) bind(c, name='efp_to_transport')
        import
        type(c_ptr), value :: totals
        integer(c_size_t), value :: ranks
        real(c_double), intent(inout) :: buffer(*)
    end function
    integer(c_int) function c_from_transport(buffer, n, totals) bind(c, name='efp_from_transport')
        import
        real(c_double), intent(in) :: buffer(*)
        integer(c_size_t), value :: n
        type(c_ptr), intent(out) :: totals
    end function
    integer(c_int) function c_allreduce(totals, comm) bind(c, name='efp_mpi_allreduce_f')
        import
        type(c_ptr), value :: totals
        integer(c_int), value :: comm
    end function
    integer(c_int) function c_allreduce_doubles(values, n, comm) &
        bind(c, name='efp_mpi_allreduce_doubles_f')
        import
        real(c_double), intent(inout) :: values(*)
        integer(c_size_t), value :: n
        integer(c_int), value :: comm
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
        import
        type(c_ptr), value :: text
    end function
    subroutine c_free(memory) bind(c, name='free')
        import
        type(c_ptr), value :: memory
    end subroutine
end interface
