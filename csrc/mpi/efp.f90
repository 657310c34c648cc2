! Exact sums from Fortran. Totals are numbered from 1. Like stat= in allocate, the optional status
! receives a failure, and without it a failure stops the program with a message.
module efp
    use, intrinsic :: iso_c_binding
    use mpi_f08, only: MPI_Comm
    implicit none
    private

    public :: efp_accumulator, efp_create, efp_destroy, efp_count, efp_add, efp_merge, efp_value, &
              efp_poison, efp_to_bytes, efp_from_bytes, efp_to_transport, efp_from_transport, &
              efp_allreduce, efp_describe

    integer, parameter, public :: EFP_DIGITS = 6, EFP_PREC_WIDTH = 36, EFP_TRANSPORT_WIDTH = 7, &
                                  EFP_MAX_RANKS = 131072
    ! The values of efp_status in efp.h.
    integer, parameter, public :: &
        EFP_OK = 0, EFP_NO_MEMORY = 1, EFP_BAD_ARGUMENT = 2, EFP_OUT_OF_RANGE = 3, &
        EFP_DAMAGED_BYTES = 9, EFP_NEWER_FORMAT = 10, EFP_TRANSPORT_LOW_BITS = 11, &
        EFP_TRANSPORT_TOO_LARGE = 12, EFP_TRANSPORT_DAMAGED = 13, EFP_TOO_MANY_RANKS = 14, &
        EFP_RANK_FAILED = 15, EFP_MISMATCH = 16, EFP_COMM_FAILED = 17

    ! A handle to a list of exact totals. As with a communicator, assignment copies only the handle.
    type :: efp_accumulator
        private
        type(c_ptr) :: totals = c_null_ptr
    end type

    ! One procedure for each rank: with assumed rank, gfortran cannot tell some empty arrays from
    ! an assumed-size one, whose length is unknown.
    interface efp_add
        module procedure add_doubles_0, add_doubles_1, add_doubles_2, &
            add_doubles_3, add_doubles_4, add_doubles_5
        module procedure add_floats_0, add_floats_1, add_floats_2, &
            add_floats_3, add_floats_4, add_floats_5
        module procedure add_products_0, add_products_1, add_products_2, &
            add_products_3, add_products_4, add_products_5
    end interface

    interface efp_allreduce
        module procedure allreduce_totals, allreduce_totals_f08, allreduce_list, allreduce_list_f08
    end interface

    include 'efp_interfaces.inc'

contains

    function efp_describe(status) result(text)
        integer, intent(in) :: status
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(c_describe(int(status, c_int)), letters, &
                         [c_strlen(c_describe(int(status, c_int)))])
        allocate (character(size(letters)) :: text)
        text = transfer(letters, text)
    end function

    subroutine report(code, status)
        integer(c_int), intent(in) :: code
        integer, intent(out), optional :: status
        character(:), allocatable :: message
        if (present(status)) then
            status = code
        else if (code /= EFP_OK) then
            message = 'efp: '//efp_describe(int(code))
            error stop message
        end if
    end subroutine

    ! Gives acc the fresh totals of a call that succeeded.
    subroutine adopt(acc, fresh, code, status)
        type(efp_accumulator), intent(inout) :: acc
        type(c_ptr), intent(in) :: fresh
        integer(c_int), intent(in) :: code
        integer, intent(out), optional :: status
        if (code == EFP_OK) then
            call c_destroy(acc%totals)
            acc%totals = fresh
        end if
        call report(code, status)
    end subroutine

    ! Makes acc a list of count zeros, releasing what it held.
    subroutine efp_create(acc, count, status)
        type(efp_accumulator), intent(inout) :: acc
        integer, intent(in) :: count
        integer, intent(out), optional :: status
        type(c_ptr) :: fresh
        integer(c_int) :: code
        code = EFP_BAD_ARGUMENT
        if (count >= 0) code = c_create(int(count, c_size_t), fresh)
        call adopt(acc, fresh, code, status)
    end subroutine

    subroutine efp_destroy(acc)
        type(efp_accumulator), intent(inout) :: acc
        call adopt(acc, c_null_ptr, int(EFP_OK, c_int))
    end subroutine

    integer function efp_count(acc)
        type(efp_accumulator), intent(in) :: acc
        efp_count = 0
        if (c_associated(acc%totals)) efp_count = int(c_count(acc%totals))
    end function

    ! C checks the index, but cannot be given an accumulator that was never created.
    logical function exists(acc)
        type(efp_accumulator), intent(in) :: acc
        exists = c_associated(acc%totals)
    end function

    subroutine add_doubles(acc, index, values, count, status)
        real(c_double), intent(in), target :: values(*)
        integer(c_size_t), intent(in) :: count
        include 'efp_add_arguments.inc'
        if (exists(acc)) then
            call report(c_add(acc%totals, index - 1_c_size_t, c_loc(values), count), status)
        else
            call report(EFP_BAD_ARGUMENT, status)
        end if
    end subroutine

    subroutine add_floats(acc, index, values, count, status)
        real(c_float), intent(in), target :: values(*)
        integer(c_size_t), intent(in) :: count
        include 'efp_add_arguments.inc'
        if (exists(acc)) then
            call report(c_add_floats(acc%totals, index - 1_c_size_t, c_loc(values), count), status)
        else
            call report(EFP_BAD_ARGUMENT, status)
        end if
    end subroutine

    subroutine add_products(acc, index, values, weights, extents, weight_extents, status)
        real(c_double), intent(in), target :: values(*), weights(*)
        integer(c_size_t), intent(in) :: extents(:), weight_extents(:)
        include 'efp_add_arguments.inc'
        if (exists(acc) .and. all(max(extents, 0_c_size_t) == max(weight_extents, 0_c_size_t))) then
            call report(c_add_products(acc%totals, index - 1_c_size_t, c_loc(values), &
                                       c_loc(weights), product(max(extents, 0_c_size_t))), status)
        else
            call report(EFP_BAD_ARGUMENT, status)
        end if
    end subroutine

    include 'efp_add_ranks.inc'

    ! gfortran gives some empty arrays a negative extent.
    integer(c_size_t) function length(array)
        type(*), intent(in) :: array(..)
        length = product(max(shape(array, c_size_t), 0_c_size_t))
    end function

    ! Adds other to acc, total by total, or with a sign of -1 subtracts it.
    subroutine efp_merge(acc, other, sign, status)
        type(efp_accumulator), intent(inout) :: acc
        type(efp_accumulator), intent(in) :: other
        integer, intent(in), optional :: sign
        integer, intent(out), optional :: status
        integer(c_int) :: code, factor
        code = EFP_BAD_ARGUMENT
        factor = 1
        if (present(sign)) factor = sign
        if (exists(acc) .and. exists(other)) code = c_merge(acc%totals, other%totals, factor)
        call report(code, status)
    end subroutine

    real(c_double) function efp_value(acc, index, status) result(rounded)
        type(efp_accumulator), intent(in) :: acc
        integer, intent(in) :: index
        integer, intent(out), optional :: status
        integer(c_int) :: code
        code = EFP_BAD_ARGUMENT
        rounded = transfer(int(z'7FF8000000000000', c_int64_t), rounded) ! NaN
        if (exists(acc)) code = c_value(acc%totals, index - 1_c_size_t, rounded)
        call report(code, status)
    end function

    ! The counts of NaN, +inf and -inf inputs.
    function efp_poison(acc, index, status) result(counts)
        type(efp_accumulator), intent(in) :: acc
        integer, intent(in) :: index
        integer, intent(out), optional :: status
        real(c_double) :: counts(3)
        integer(c_int) :: code
        code = EFP_BAD_ARGUMENT
        counts = 0
        if (exists(acc)) code = c_poison(acc%totals, index - 1_c_size_t, counts)
        call report(code, status)
    end function

    subroutine efp_to_bytes(acc, bytes, status)
        type(efp_accumulator), intent(in) :: acc
        integer(c_int8_t), allocatable, intent(out) :: bytes(:)
        integer, intent(out), optional :: status
        integer(c_int8_t), pointer :: written(:)
        type(c_ptr) :: start
        integer(c_size_t) :: count
        integer(c_int) :: code
        integer :: failure
        code = EFP_BAD_ARGUMENT
        if (exists(acc)) code = c_to_bytes(acc%totals, start, count)
        if (code == EFP_OK) then
            call c_f_pointer(start, written, [count])
            allocate (bytes, source=written, stat=failure)
            if (failure /= 0) code = EFP_NO_MEMORY
            call c_free(start)
        end if
        call report(code, status)
    end subroutine

    subroutine efp_from_bytes(bytes, acc, status)
        integer(c_int8_t), intent(in) :: bytes(:)
        type(efp_accumulator), intent(inout) :: acc
        integer, intent(out), optional :: status
        type(c_ptr) :: fresh
        integer(c_int) :: code
        code = c_from_bytes(bytes, length(bytes), fresh)
        call adopt(acc, fresh, code, status)
    end subroutine

    ! Fills seven slots for each total. A plain sum of up to ranks such buffers is exact.
    subroutine efp_to_transport(acc, buffer, ranks, status)
        type(efp_accumulator), intent(in) :: acc
        real(c_double), intent(inout) :: buffer(:)
        integer, intent(in), optional :: ranks
        integer, intent(out), optional :: status
        integer(c_size_t) :: most
        integer(c_int) :: code
        code = EFP_BAD_ARGUMENT
        most = EFP_MAX_RANKS
        if (present(ranks)) most = ranks
        if (length(buffer) == EFP_TRANSPORT_WIDTH*int(efp_count(acc), c_size_t) .and. exists(acc)) &
            code = c_to_transport(acc%totals, most, buffer)
        call report(code, status)
    end subroutine

    subroutine efp_from_transport(buffer, acc, status)
        real(c_double), intent(in) :: buffer(:)
        type(efp_accumulator), intent(inout) :: acc
        integer, intent(out), optional :: status
        type(c_ptr) :: fresh
        integer(c_int) :: code
        code = c_from_transport(buffer, length(buffer), fresh)
        call adopt(acc, fresh, code, status)
    end subroutine

    ! An accumulator that was never created gives EFP_RANK_FAILED on the other ranks.
    subroutine allreduce_totals(acc, comm, status)
        type(efp_accumulator), intent(inout) :: acc
        integer, intent(in) :: comm
        integer, intent(out), optional :: status
        integer(c_int) :: code
        code = c_allreduce(acc%totals, int(comm, c_int))
        if (code == EFP_RANK_FAILED .and. .not. exists(acc)) code = EFP_BAD_ARGUMENT
        call report(code, status)
    end subroutine

    subroutine allreduce_totals_f08(acc, comm, status)
        type(efp_accumulator), intent(inout) :: acc
        type(MPI_Comm), intent(in) :: comm
        integer, intent(out), optional :: status
        call allreduce_totals(acc, comm%MPI_VAL, status)
    end subroutine

    subroutine allreduce_list(values, comm, status)
        real(c_double), intent(inout) :: values(:)
        integer, intent(in) :: comm
        integer, intent(out), optional :: status
        integer(c_int) :: code
        code = c_allreduce_doubles(values, length(values), int(comm, c_int))
        call report(code, status)
    end subroutine

    subroutine allreduce_list_f08(values, comm, status)
        real(c_double), intent(inout) :: values(:)
        type(MPI_Comm), intent(in) :: comm
        integer, intent(out), optional :: status
        call allreduce_list(values, comm%MPI_VAL, status)
    end subroutine
end module
