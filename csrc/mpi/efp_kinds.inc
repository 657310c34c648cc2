! The kinds that each generic name takes. These only declare: the work is in the included bodies.
! class(*) would need no such list, but gfortran gives it wrong addresses for sections like cells%t.

pure subroutine add_r64(totals, values, weights, mask, status)
    real(c_double), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_by_r32(totals, values, weights, mask, status)
    real(c_double), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32(totals, values, weights, mask, status)
    real(c_float), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_by_r32(totals, values, weights, mask, status)
    real(c_float), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32(totals, values, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_by_r32(totals, values, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64(totals, values, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_by_r32(totals, values, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

function sum_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

real(c_double) function dot_r64_r64(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(..)
    real(c_double), intent(in), target :: y(..)
    include 'efp_dot.inc'
end function

real(c_double) function dot_r64_r32(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(..)
    real(c_float), intent(in), target :: y(..)
    include 'efp_dot.inc'
end function

real(c_double) function dot_r32_r64(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(..)
    real(c_double), intent(in), target :: y(..)
    include 'efp_dot.inc'
end function

real(c_double) function dot_r32_r32(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(..)
    real(c_float), intent(in), target :: y(..)
    include 'efp_dot.inc'
end function

function norm_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(..)
    real(c_double), intent(in), target, optional :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

pure subroutine describe_r64(x, found)
    real(c_double), intent(in), target :: x(..)
    integer(c_int), parameter :: type = FLOAT64
    include 'efp_describe.inc'
end subroutine

pure subroutine describe_r32(x, found)
    real(c_float), intent(in), target :: x(..)
    integer(c_int), parameter :: type = FLOAT32
    include 'efp_describe.inc'
end subroutine

pure subroutine describe_i32(x, found)
    integer(c_int32_t), intent(in), target :: x(..)
    integer(c_int), parameter :: type = INT32
    include 'efp_describe.inc'
end subroutine

pure subroutine describe_i64(x, found)
    integer(c_int64_t), intent(in), target :: x(..)
    integer(c_int), parameter :: type = INT64
    include 'efp_describe.inc'
end subroutine

pure subroutine describe_mask(x, found)
    logical, intent(in), target :: x(..)
    integer(c_int), parameter :: type = BOOL
    include 'efp_describe.inc'
end subroutine
