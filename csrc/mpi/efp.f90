! Exact sums from Fortran. All the arithmetic is in C. Like stat= in allocate, the optional status
! receives a failure, and without it a failure stops the program with a message.
module efp
    use, intrinsic :: iso_c_binding
    implicit none
    private

    public :: efp_total, efp_request, efp_accumulator, efp_sum, efp_mean, efp_dot, efp_norm, &
              efp_add, efp_value, efp_float_value, efp_ratio, efp_poison, efp_truncate, &
              operator(+), operator(-), operator(==), operator(/=), efp_allreduce, efp_iallreduce, &
              efp_test, efp_wait, efp_to_bytes, efp_from_bytes, efp_to_transport, &
              efp_from_transport, efp_create, efp_destroy, efp_count, efp_merge, efp_describe, &
              efp_var, efp_std, efp_max, efp_min, efp_sum_by, efp_shared, efp_share, efp_owned, &
              efp_matmul, efp_matmul_into, efp_csr_matvec

    ! The constants of efp.h.
    integer, parameter, public :: EFP_DIGITS = 6, EFP_PREC_WIDTH = 36, EFP_TRANSPORT_WIDTH = 7, &
                                  EFP_MAX_RANKS = 131072
    integer, parameter, public :: &
        EFP_OK = 0, EFP_NO_MEMORY = 1, EFP_BAD_ARGUMENT = 2, EFP_OUT_OF_RANGE = 3, &
        EFP_DAMAGED_BYTES = 9, EFP_NEWER_FORMAT = 10, EFP_TRANSPORT_LOW_BITS = 11, &
        EFP_TRANSPORT_TOO_LARGE = 12, EFP_TRANSPORT_DAMAGED = 13, EFP_TOO_MANY_RANKS = 14, &
        EFP_RANK_FAILED = 15, EFP_MISMATCH = 16, EFP_COMM_FAILED = 17, EFP_BAD_SHAPE = 18, &
        EFP_BAD_COUNT = 19, EFP_UNKNOWN_SIZE = 21, EFP_BAD_ID = 22, EFP_BAD_GLOBAL_ID = 23, &
        EFP_BAD_PRODUCT = 24, EFP_BAD_COLUMN = 25, EFP_BAD_STARTS = 26
    integer(c_int), parameter :: BOOL = 0, INT32 = 3, INT64 = 4, FLOAT32 = 10, FLOAT64 = 11
    integer(c_int), parameter :: SUM_STATISTIC = 0, MEAN_STATISTIC = 1, DOT_STATISTIC = 2, &
                                 NORM_STATISTIC = 3, VAR_STATISTIC = 4, STD_STATISTIC = 5, &
                                 MAX_STATISTIC = 6, MIN_STATISTIC = 7

    ! One exact total. It starts at zero, and assignment copies it.
    type, bind(c) :: efp_total
        private
        real(c_double) :: poison(3) = 0
        integer(c_int32_t) :: low = 0, high = 0
        integer(c_int64_t) :: additions = 0, digits(179) = 0
    end type

    ! A list of totals, numbered from 1.
    type :: efp_accumulator
        private
        type(efp_total), allocatable :: totals(:)
    end type

    type :: efp_request
        private
        type(c_ptr) :: started = c_null_ptr
    end type

    ! The ids that this rank shares with others. Like a communicator it is a handle, so a copy names
    ! the same thing.
    type :: efp_shared
        private
        type(c_ptr) :: made = c_null_ptr
    end type

    ! The ranks of a call: those of made unless that is null, and then those of the handle.
    type, bind(c) :: partners
        integer(c_int64_t) :: handle
        type(c_ptr) :: made
    end type

    ! Where an array lies; efp_fortran.c reads it.
    integer(c_int), parameter :: MAX_RANK = 15, ABSENT = -1
    type, bind(c) :: section
        integer(c_int) :: rank, type
        integer(c_intptr_t) :: addresses(0:MAX_RANK)
        integer(c_ptrdiff_t) :: extents(MAX_RANK)
    end type

    include 'efp_generics.inc'

    interface efp_total
        module procedure total_of
    end interface

    interface operator(+)
        module procedure plus
    end interface

    interface operator(-)
        module procedure minus, negative
    end interface

    interface operator(==)
        module procedure equal
    end interface

    interface operator(/=)
        module procedure unequal
    end interface

    interface efp_value
        module procedure total_value, listed_value
    end interface

    interface efp_poison
        module procedure total_poison, listed_poison
    end interface

    interface efp_truncate
        module procedure truncate_r64, truncate_r32
    end interface

    interface efp_allreduce
        module procedure allreduce_list
    end interface

    interface efp_count
        module procedure efp_count, count_shared
    end interface

    interface efp_destroy
        module procedure efp_destroy, destroy_shared
    end interface

    interface efp_to_bytes
        module procedure list_to_bytes
    end interface

    interface efp_from_bytes
        module procedure list_from_bytes
    end interface

    interface efp_to_transport
        module procedure list_to_transport
    end interface

    interface efp_from_transport
        module procedure list_from_transport
    end interface

    include 'efp_interfaces.inc'

    !$omp declare reduction(+: efp_total: omp_out = omp_out + omp_in) &
    !$omp initializer(omp_priv = efp_total())

contains

    include 'efp_specifics.inc'
    include 'efp_accumulator.inc'
    include 'efp_groups.inc'
    include 'efp_products.inc'

    pure function efp_describe(status) result(text)
        integer, intent(in) :: status
        character(:), allocatable :: text
        character(512) :: padded
        call c_describe(int(status, c_int), padded, len(padded, c_size_t))
        text = trim(padded)
    end function

    pure subroutine report(code, status)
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

    ! The four kinds of values differ in their number of digits.
    pure integer(c_int) function type_of(bits)
        integer, value :: bits
        type_of = FLOAT64
        if (bits == digits(0.0_c_float)) type_of = FLOAT32
        if (bits == digits(0_c_int32_t)) type_of = INT32
        if (bits == digits(0_c_int64_t)) type_of = INT64
    end function

    ! present(), for an argument that only some of the procedures with one body make optional.
    pure logical function given(array)
        type(*), intent(in), optional :: array(..)
        given = present(array)
    end function

    ! The number of elements. gfortran gives some empty arrays a negative extent.
    pure integer(c_size_t) function length(array)
        type(*), intent(in) :: array(..)
        length = product(max(shape(array, c_size_t), 0_c_size_t))
    end function

    pure integer(c_size_t) function last_extent(extents)
        integer(c_size_t), intent(in) :: extents(:)
        last_extent = extents(size(extents))
    end function

    pure integer(c_intptr_t) function address(element)
        type(*), intent(in), target :: element
        address = transfer(c_loc(element), address)
    end function

    ! Takes the communicators of `use mpi` and of `use mpi_f08`. Anything else is no handle.
    integer(c_int64_t) function handle_of(comm)
        class(*), intent(in) :: comm
        handle_of = huge(handle_of)
        select type (comm)
        type is (integer(c_int32_t))
            handle_of = comm
        type is (integer(c_int64_t))
            handle_of = comm
        type is (real(c_float))
        type is (logical)
        type is (efp_shared)
        type is (character(*))
        class default ! which is as near as select type comes to MPI_Comm, a bind(c) type
            if (storage_size(comm) == storage_size(0_c_int)) handle_of = transfer(comm, 0_c_int)
        end select
    end function

    type(partners) function ranks_of(comm)
        class(*), intent(in) :: comm
        ranks_of = partners(handle_of(comm), c_null_ptr)
        select type (comm)
        type is (efp_shared)
            ranks_of%made = comm%made
        end select
    end function

    ! A capacity of 0 means the default.
    integer(c_size_t) function room_for(capacity)
        integer, intent(in), optional :: capacity
        room_for = 0
        if (present(capacity)) room_for = capacity
    end function

    ! Anything but a number gives NaN, which the call refuses.
    real(c_double) function real_of(number)
        class(*), intent(in) :: number
        real_of = not_a_number()
        select type (number)
        type is (integer(c_int32_t))
            real_of = number
        type is (integer(c_int64_t))
            real_of = real(number, c_double)
        type is (real(c_float))
            real_of = number
        type is (real(c_double))
            real_of = number
        end select
    end function

    real(c_double) function not_a_number()
        not_a_number = transfer(int(z'7FF8000000000000', c_int64_t), not_a_number)
    end function

    pure subroutine add_sections(totals, sections, status)
        type(efp_total), intent(inout), target, contiguous :: totals(..)
        type(section), intent(in) :: sections(3)
        integer, intent(out), optional :: status
        integer(c_int) :: code
        call c_add(c_loc(totals), merge(-1_c_size_t, length(totals), rank(totals) == 0), sections, &
                   code)
        call report(code, status)
    end subroutine

    real(c_double) function compute(statistic, sections, comm, status, ddof) result(rounded)
        integer(c_int), value :: statistic
        type(section), intent(in) :: sections(3)
        class(*), intent(in), optional :: comm, ddof
        integer, intent(out), optional :: status
        real(c_double) :: lost
        lost = 0
        if (present(ddof)) lost = real_of(ddof)
        rounded = not_a_number()
        if (present(comm)) then
            call report(c_compute(statistic, sections, lost, handle_of(comm), rounded), status)
        else
            call report(c_compute(statistic, sections, lost, rounded=rounded), status)
        end if
    end function

    elemental type(efp_total) function total_of(x) result(total)
        real(c_double), intent(in) :: x
        call efp_add(total, x)
    end function

    pure subroutine merge_one(total, other, sign)
        type(efp_total), intent(inout), target :: total
        type(efp_total), intent(in), target :: other
        integer(c_int), value :: sign
        integer(c_int) :: code
        call c_merge(c_loc(total), c_loc(other), 1_c_size_t, sign, code)
        call report(code)
    end subroutine

    elemental type(efp_total) function plus(a, b) result(total)
        type(efp_total), intent(in) :: a, b
        total = a
        call merge_one(total, b, 1_c_int)
    end function

    elemental type(efp_total) function minus(a, b) result(total)
        type(efp_total), intent(in) :: a, b
        total = a
        call merge_one(total, b, -1_c_int)
    end function

    elemental type(efp_total) function negative(a)
        type(efp_total), intent(in) :: a
        negative = efp_total() - a
    end function

    elemental logical function equal(a, b)
        type(efp_total), intent(in) :: a, b
        equal = c_equal(a, b) /= 0
    end function

    elemental logical function unequal(a, b)
        type(efp_total), intent(in) :: a, b
        unequal = c_equal(a, b) == 0
    end function

    elemental real(c_double) function total_value(total) result(rounded)
        type(efp_total), intent(in) :: total
        call c_round(total, type=FLOAT64, rounded=rounded)
    end function

    elemental real(c_float) function efp_float_value(total) result(rounded)
        type(efp_total), intent(in) :: total
        call c_round(total, type=FLOAT32, rounded=rounded)
    end function

    elemental real(c_double) function efp_ratio(numerator, denominator) result(rounded)
        type(efp_total), intent(in) :: numerator, denominator
        call c_round(numerator, denominator, FLOAT64, rounded)
    end function

    ! The counts of NaN, +inf and -inf inputs.
    pure function total_poison(total) result(counts)
        type(efp_total), intent(in) :: total
        real(c_double) :: counts(3)
        counts = total%poison
    end function

    elemental real(c_double) function truncate_r64(x)
        real(c_double), intent(in) :: x
        truncate_r64 = c_truncate(x)
    end function

    elemental real(c_float) function truncate_r32(x)
        real(c_float), intent(in) :: x
        truncate_r32 = real(c_truncate(real(x, c_double)), c_float)
    end function

    subroutine allreduce_totals(totals, comm, status, capacity)
        type(efp_total), intent(inout), target, contiguous :: totals(..)
        class(*), intent(in) :: comm
        integer, intent(out), optional :: status
        integer, intent(in), optional :: capacity
        integer(c_size_t) :: count
        count = length(totals)
        select type (comm)
        type is (efp_shared) ! the call refuses this count, and tells the neighbours
            if (last_extent([1_c_size_t, shape(totals, c_size_t)]) /= count_shared(comm)) count = -1
        end select
        call report(c_allreduce(c_loc(totals), count, room_for(capacity), ranks_of(comm)), status)
    end subroutine

    subroutine iallreduce_totals(totals, comm, request, capacity, status)
        type(efp_total), intent(in), target, contiguous :: totals(..)
        class(*), intent(in) :: comm
        type(efp_request), intent(inout) :: request
        integer, intent(in), optional :: capacity
        integer, intent(out), optional :: status
        if (.not. fits(.not. c_associated(request%started), status)) return ! still pending
        call report(c_iallreduce(c_loc(totals), length(totals), room_for(capacity), &
                                 handle_of(comm), request%started), status)
    end subroutine

    ! Lets the message advance, and tells whether efp_wait would return at once.
    subroutine efp_test(request, arrived, status)
        type(efp_request), intent(in) :: request
        logical, intent(out) :: arrived
        integer, intent(out), optional :: status
        integer(c_int) :: flag
        flag = 0
        call report(c_test(request%started, flag), status)
        arrived = flag /= 0
    end subroutine

    subroutine wait_for_totals(request, totals, status)
        type(efp_request), intent(inout) :: request
        type(efp_total), intent(inout), target, contiguous :: totals(..)
        integer, intent(out), optional :: status
        call report(c_wait(request%started, c_loc(totals), length(totals)), status)
    end subroutine

    subroutine totals_to_bytes(totals, bytes, status)
        type(efp_total), intent(in), target, contiguous :: totals(..)
        integer(c_int8_t), allocatable, intent(out) :: bytes(:)
        integer, intent(out), optional :: status
        integer(c_int8_t), pointer :: written(:)
        type(c_ptr) :: list, start
        integer(c_size_t) :: count
        integer(c_int) :: code
        integer :: failure
        code = c_to_list(c_loc(totals), length(totals), list)
        if (code == EFP_OK) code = c_to_bytes(list, start, count)
        call c_destroy(list)
        if (code == EFP_OK) then
            call c_f_pointer(start, written, [count])
            allocate (bytes, source=written, stat=failure)
            if (failure /= 0) code = EFP_NO_MEMORY
            call c_free(start)
        end if
        call report(code, status)
    end subroutine

    ! Fills seven slots for each total. A plain sum of up to ranks such buffers is exact.
    subroutine totals_to_transport(totals, buffer, ranks, status)
        type(efp_total), intent(in), target, contiguous :: totals(..)
        real(c_double), intent(inout) :: buffer(:)
        integer, intent(in), optional :: ranks
        integer, intent(out), optional :: status
        type(c_ptr) :: list
        integer(c_size_t) :: most
        integer(c_int) :: code
        most = EFP_MAX_RANKS
        if (present(ranks)) most = ranks
        code = c_to_list(c_loc(totals), length(totals), list)
        if (length(buffer) /= EFP_TRANSPORT_WIDTH*length(totals)) code = EFP_BAD_COUNT
        if (code == EFP_OK) code = c_to_transport(list, most, buffer)
        call c_destroy(list)
        call report(code, status)
    end subroutine

    ! Moves the list that a call made, unless its code is a failure, to count totals.
    subroutine take_list(code, list, totals, count, status)
        integer(c_int), value :: code
        type(c_ptr), intent(in) :: list, totals
        integer(c_size_t), intent(in) :: count
        integer, intent(out), optional :: status
        if (code == EFP_OK) code = c_from_list(list, totals, count)
        call c_destroy(list)
        call report(code, status)
    end subroutine

    subroutine totals_from_bytes(bytes, totals, status)
        integer(c_int8_t), intent(in) :: bytes(:)
        type(efp_total), intent(inout), target, contiguous :: totals(..)
        integer, intent(out), optional :: status
        type(c_ptr) :: list
        integer(c_int) :: code
        list = c_null_ptr
        code = c_from_bytes(bytes, length(bytes), list)
        call take_list(code, list, c_loc(totals), length(totals), status)
    end subroutine

    subroutine totals_from_transport(buffer, totals, status)
        real(c_double), intent(in) :: buffer(:)
        type(efp_total), intent(inout), target, contiguous :: totals(..)
        integer, intent(out), optional :: status
        type(c_ptr) :: list
        integer(c_int) :: code
        list = c_null_ptr
        code = c_from_transport(buffer, length(buffer), list)
        call take_list(code, list, c_loc(totals), length(totals), status)
    end subroutine
end module
