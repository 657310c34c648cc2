! Written by generate.py. Change that file, and run it again.

function sum_0_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_0_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_1_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_2_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_3_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_4_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_5_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_6_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_7_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_8_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_9_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_10_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_11_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_12_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_13_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_14_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function sum_15_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = SUM_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_0_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_1_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_2_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_3_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_4_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_5_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_6_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_7_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_8_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_9_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_10_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_11_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_12_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_13_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_14_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_i32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_i32_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_i64(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function mean_15_i64_by_r32(values, comm, weights, mask, status) result(rounded)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = MEAN_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_0_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_0_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_0_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_0_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_1_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_1_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_1_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_1_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_2_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_2_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_2_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_2_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_3_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_3_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_3_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_3_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_4_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_4_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_4_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_4_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_5_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_5_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_5_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_5_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_6_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_6_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_6_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_6_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_7_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_7_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_7_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_7_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_8_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_8_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_8_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_8_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_9_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_9_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_9_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_9_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_10_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_10_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_10_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_10_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_11_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_11_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_11_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_11_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_12_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_12_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_12_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_12_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_13_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_13_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_13_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_13_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_14_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_14_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_14_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_14_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_15_r64(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_15_r64_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_15_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function norm_15_r32_by_r32(values, comm, weights, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = NORM_STATISTIC
    include 'efp_statistic.inc'
end function

function var_0_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_0_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_0_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_0_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_1_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_1_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_1_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_1_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_2_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_2_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_2_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_2_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_3_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_3_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_3_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_3_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_4_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_4_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_4_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_4_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_5_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_5_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_5_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_5_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_6_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_6_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_6_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_6_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_7_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_7_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_7_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_7_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_8_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_8_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_8_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_8_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_9_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_9_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_9_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_9_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_10_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_10_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_10_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_10_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_11_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_11_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_11_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_11_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_12_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_12_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_12_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_12_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_13_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_13_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_13_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_13_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_14_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_14_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_14_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_14_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_15_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_15_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_15_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function var_15_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = VAR_STATISTIC
    include 'efp_spread.inc'
end function

function std_0_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_0_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_0_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_0_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_1_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_1_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_1_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_1_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_2_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_2_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_2_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_2_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_3_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_3_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_3_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_3_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_4_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_4_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_4_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_4_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_5_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_5_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_5_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_5_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_6_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_6_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_6_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_6_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_7_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_7_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_7_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_7_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_8_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_8_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_8_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_8_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_9_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_9_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_9_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_9_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_10_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_10_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_10_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_10_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_11_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_11_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_11_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_11_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_12_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_12_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_12_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_12_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_13_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_13_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_13_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_13_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_14_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_14_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_14_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_14_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_15_r64(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_15_r64_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_15_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function std_15_r32_by_r32(values, comm, weights, mask, ddof, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    integer(c_int), parameter :: statistic = STD_STATISTIC
    include 'efp_spread.inc'
end function

function max_0_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_0_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_1_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_1_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_2_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_2_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_3_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_3_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_4_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_4_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_5_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_5_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_6_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_6_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_7_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_7_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_8_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_8_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_9_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_9_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_10_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_10_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_11_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_11_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_12_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_12_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_13_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_13_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_14_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_14_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_15_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function max_15_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MAX_STATISTIC
    include 'efp_extreme.inc'
end function

function min_0_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_0_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_1_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_1_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_2_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_2_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_3_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_3_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_4_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_4_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_5_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_5_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_6_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_6_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_7_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_7_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_8_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_8_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_9_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_9_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_10_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_10_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_11_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_11_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_12_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_12_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_13_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_13_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_14_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_14_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_15_r64(values, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

function min_15_r32(values, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int), parameter :: statistic = MIN_STATISTIC
    include 'efp_extreme.inc'
end function

subroutine sum_by_r64_r64_1_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_1_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_1_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_1_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_2_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_2_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_2_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_2_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_3_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_3_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_3_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_3_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_4_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_4_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_4_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_4_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_5_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_5_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_5_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_5_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_6_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_6_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_6_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_6_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_7_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_7_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_7_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r64_7_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_1_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_1_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_1_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_1_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_2_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_2_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_2_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_2_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_3_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_3_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_3_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_3_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_4_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_4_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_4_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_4_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_5_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_5_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_5_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_5_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_6_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_6_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_6_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_6_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_7_i32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_7_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_7_i64(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r64_r32_7_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_double), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_1_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_1_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_1_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_1_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_2_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_2_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_2_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_2_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_3_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_3_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_3_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_3_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_4_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_4_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_4_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_4_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_5_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_5_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_5_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_5_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_6_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_6_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_6_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_6_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_7_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_7_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_7_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r64_7_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_1_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_1_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_1_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_1_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_2_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_2_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_2_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_2_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_3_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_3_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_3_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_3_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_4_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_4_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_4_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_4_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_5_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_5_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_5_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_5_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_6_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_6_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_6_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_6_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_7_i32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_7_i32_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_7_i64(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

subroutine sum_by_r32_r32_7_i64_by_r32(sums, values, by, comm, weights, mask, status)
    real(c_float), intent(inout), target :: sums(..)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_sum_by.inc'
end subroutine

function dot_r64_r64_0(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x
    real(c_double), intent(in), target :: y
    include 'efp_dot.inc'
end function

function dot_r64_r64_1(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:)
    real(c_double), intent(in), target :: y(:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_2(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:)
    real(c_double), intent(in), target :: y(:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_3(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:)
    real(c_double), intent(in), target :: y(:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_4(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_5(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_6(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_7(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_8(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_9(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_10(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_11(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_12(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_13(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_14(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r64_15(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_0(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x
    real(c_float), intent(in), target :: y
    include 'efp_dot.inc'
end function

function dot_r64_r32_1(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:)
    real(c_float), intent(in), target :: y(:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_2(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:)
    real(c_float), intent(in), target :: y(:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_3(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:)
    real(c_float), intent(in), target :: y(:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_4(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_5(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_6(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_7(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_8(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_9(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_10(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_11(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_12(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_13(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_14(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r64_r32_15(x, y, comm, mask, status) result(rounded)
    real(c_double), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_0(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x
    real(c_double), intent(in), target :: y
    include 'efp_dot.inc'
end function

function dot_r32_r64_1(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:)
    real(c_double), intent(in), target :: y(:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_2(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:)
    real(c_double), intent(in), target :: y(:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_3(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:)
    real(c_double), intent(in), target :: y(:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_4(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_5(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_6(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_7(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_8(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_9(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_10(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_11(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_12(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_13(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_14(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r64_15(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_0(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x
    real(c_float), intent(in), target :: y
    include 'efp_dot.inc'
end function

function dot_r32_r32_1(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:)
    real(c_float), intent(in), target :: y(:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_2(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:)
    real(c_float), intent(in), target :: y(:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_3(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:)
    real(c_float), intent(in), target :: y(:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_4(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_5(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_6(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_7(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_8(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_9(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_10(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_11(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_12(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_13(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_14(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function dot_r32_r32_15(x, y, comm, mask, status) result(rounded)
    real(c_float), intent(in), target :: x(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: y(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_dot.inc'
end function

function matmul_22_r64_r64(a, b, comm, status) result(c)
    real(c_double), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:,:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t), size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_22_r64_r32(a, b, comm, status) result(c)
    real(c_double), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:,:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t), size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_22_r32_r64(a, b, comm, status) result(c)
    real(c_float), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:,:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t), size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_22_r32_r32(a, b, comm, status) result(c)
    real(c_float), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:,:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t), size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_21_r64_r64(a, b, comm, status) result(c)
    real(c_double), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_21_r64_r32(a, b, comm, status) result(c)
    real(c_double), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_21_r32_r64(a, b, comm, status) result(c)
    real(c_float), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_21_r32_r32(a, b, comm, status) result(c)
    real(c_float), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(a, 1, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_12_r64_r64(a, b, comm, status) result(c)
    real(c_double), intent(in), target :: a(:)
    real(c_double), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_12_r64_r32(a, b, comm, status) result(c)
    real(c_double), intent(in), target :: a(:)
    real(c_float), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_12_r32_r64(a, b, comm, status) result(c)
    real(c_float), intent(in), target :: a(:)
    real(c_double), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

function matmul_12_r32_r32(a, b, comm, status) result(c)
    real(c_float), intent(in), target :: a(:)
    real(c_float), intent(in), target :: b(:,:)
    real(kind(real(1, kind(a))*real(1, kind(b)))), allocatable :: c(:)
    class(*), intent(in), optional :: comm
    integer, intent(out), optional :: status
    allocate (c(size(b, 2, c_size_t)))
    include 'efp_matmul.inc'
end function

subroutine matmul_into_22_r64_r64_r64(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r64_r64_r32(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r64_r32_r64(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r64_r32_r32(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r32_r64_r64(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r32_r64_r32(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r32_r32_r64(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_22_r32_r32_r32(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r64_r64_r64(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r64_r64_r32(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r64_r32_r64(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r64_r32_r32(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r32_r64_r64(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r32_r64_r32(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r32_r32_r64(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_double), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_21_r32_r32_r32(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:,:)
    real(c_float), intent(in), target :: b(:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r64_r64_r64(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r64_r64_r32(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r64_r32_r64(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r64_r32_r32(c, a, b, comm, status)
    real(c_double), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r32_r64_r64(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r32_r64_r32(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_double), intent(in), target :: a(:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r32_r32_r64(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:)
    real(c_double), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine matmul_into_12_r32_r32_r32(c, a, b, comm, status)
    real(c_float), intent(inout), target :: c(..)
    real(c_float), intent(in), target :: a(:)
    real(c_float), intent(in), target :: b(:,:)
    include 'efp_matmul_into.inc'
end subroutine

subroutine csr_i32_i32_r64_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r64_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r64_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r64_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r64_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r64_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r32_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r32_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r32_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r32_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r32_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i32_r32_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r64_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r64_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r64_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r64_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r64_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r64_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r32_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r32_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r32_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r32_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r32_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i32_i64_r32_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int32_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r64_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r64_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r64_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r64_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r64_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r64_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r32_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r32_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r32_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r32_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r32_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i32_r32_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r64_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r64_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r64_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r64_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r64_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r64_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r32_r64_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r32_r64_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r32_r64_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_double), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r32_r32_1(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r32_r32_2(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

subroutine csr_i64_i64_r32_r32_3(y, starts, columns, entries, x, comm, status)
    integer(c_int64_t), intent(in), target :: starts(:)
    integer(c_int64_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: entries(:)
    real(c_float), intent(in), target :: x(:,:,:)
    real(kind(x)), intent(inout), target :: y(..)
    include 'efp_csr_matvec.inc'
end subroutine

pure subroutine add_r64_0(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_r64_0_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_r32_0(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_r32_0_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_i32_0(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_i32_0_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_i64_0(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_i64_0_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_scalar.inc'
end subroutine

pure subroutine add_r64_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r64_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_r32_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i32_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_i64_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target :: totals
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r64_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_r32_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i32_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_1(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_1_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_2(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_2_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_3(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_3_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_4(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_4_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_5(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_5_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_6(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_6_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_7(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_7_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_8(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_8_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_9(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_9_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_10(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_10_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_11(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_11_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_12(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_12_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_13(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_13_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_14(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_14_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_15(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_layers_i64_15_by_r32(totals, values, weights, mask, status)
    type(efp_total), intent(inout), target, contiguous :: totals(:)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add.inc'
end subroutine

pure subroutine add_by_r64_1_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_1_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_1_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_1_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_2_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_2_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_2_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_2_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_3_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_3_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_3_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_3_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_4_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_4_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_4_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_4_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_5_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_5_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_5_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_5_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_6_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_6_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_6_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_6_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_7_i32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_7_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_7_i64(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r64_7_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_1_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_1_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_1_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_1_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_2_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_2_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_2_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_2_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_3_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_3_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_3_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_3_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_4_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_4_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_4_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_4_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_5_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_5_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_5_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_5_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_6_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_6_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_6_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_6_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_7_i32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_7_i32_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_7_i64(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_r32_7_i64_by_r32(totals, values, by, weights, mask, status)
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_1_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_1_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_1_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_1_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_2_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_2_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_2_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_2_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_3_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_3_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_3_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_3_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_4_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_4_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_4_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_4_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_5_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_5_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_5_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_5_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_6_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_6_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_6_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_6_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_7_i32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_7_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_7_i64(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i32_7_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int32_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_1_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_1_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_1_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_1_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_2_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_2_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_2_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_2_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_3_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_3_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_3_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_3_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_4_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_4_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_4_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_4_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_5_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_5_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_5_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_5_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_6_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_6_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_6_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_6_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_7_i32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_7_i32_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int32_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_7_i64(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_double), optional, intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

pure subroutine add_by_i64_7_i64_by_r32(totals, values, by, weights, mask, status)
    integer(c_int64_t), intent(in), target :: values(:,:,:,:,:,:,:)
    integer(c_int64_t), intent(in), target :: by(..)
    real(c_float), intent(in), target :: weights(..)
    include 'efp_add_by.inc'
end subroutine

subroutine add_listed_r64_0(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_1(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_2(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_3(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_4(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_5(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_6(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_7(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_8(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_9(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_10(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_11(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_12(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_13(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_14(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r64_15(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_0(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_1(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_2(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_3(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_4(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_5(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_6(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_7(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_8(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_9(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_10(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_11(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_12(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_13(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_14(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_r32_15(acc, index, values, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_float), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    if (has(acc, index, status)) call efp_add(acc%totals(index), values, status=status)
end subroutine

subroutine add_listed_products_0(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values, weights
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_1(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:), weights(:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_2(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:), weights(:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_3(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:), weights(:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_4(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:), weights(:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_5(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:), weights(:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_6(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:), weights(:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_7(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_8(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_9(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_10(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_11(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_12(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_13(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_14(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine add_listed_products_15(acc, index, values, weights, status)
    type(efp_accumulator), intent(inout) :: acc
    integer, intent(in) :: index
    real(c_double), intent(in), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:), weights(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer, intent(out), optional :: status
    call add_listed_products(acc, index, values, weights, status)
end subroutine

subroutine allreduce_r64_0(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_1(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_2(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_3(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_4(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_5(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_6(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_7(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_8(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_9(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_10(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_11(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_12(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_13(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_14(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r64_15(values, comm, status, capacity)
    real(c_double), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_0(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_1(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_2(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_3(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_4(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_5(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_6(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_7(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_8(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_9(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_10(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_11(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_12(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_13(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_14(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_r32_15(values, comm, status, capacity)
    real(c_float), intent(inout), target :: values(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    include 'efp_allreduce.inc'
end subroutine

subroutine allreduce_totals_0(totals, comm, status, capacity)
    type(efp_total), intent(inout) :: totals
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_1(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_2(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_3(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_4(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_5(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_6(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_7(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_8(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_9(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_10(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_11(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_12(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_13(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_14(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine allreduce_totals_15(totals, comm, status, capacity)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call allreduce_totals(totals, comm, status, capacity)
end subroutine

subroutine share_i32(shared, global_ids, comm, status)
    type(efp_shared), intent(inout) :: shared
    integer(c_int32_t), intent(in), target :: global_ids(:)
    class(*), intent(in) :: comm
    integer, intent(out), optional :: status
    type(section) :: found
    call describe(global_ids, found)
    call share_section(shared, found, comm, status)
end subroutine

subroutine share_i64(shared, global_ids, comm, status)
    type(efp_shared), intent(inout) :: shared
    integer(c_int64_t), intent(in), target :: global_ids(:)
    class(*), intent(in) :: comm
    integer, intent(out), optional :: status
    type(section) :: found
    call describe(global_ids, found)
    call share_section(shared, found, comm, status)
end subroutine

subroutine iallreduce_totals_0(totals, comm, request, capacity, status)
    type(efp_total), intent(in) :: totals
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_1(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_2(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_3(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_4(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_5(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_6(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_7(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_8(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_9(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_10(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_11(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_12(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_13(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_14(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine iallreduce_totals_15(totals, comm, request, capacity, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    class(*), intent(in) :: comm
    type(efp_request), intent(inout) :: request
    integer, intent(in), optional :: capacity
    integer, intent(out), optional :: status
    call iallreduce_totals(totals, comm, request, capacity, status)
end subroutine

subroutine wait_for_totals_0(request, totals, status)
    type(efp_total), intent(inout) :: totals
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_1(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_2(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_3(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_4(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_5(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_6(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_7(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_8(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_9(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_10(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_11(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_12(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_13(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_14(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine wait_for_totals_15(request, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    type(efp_request), intent(inout) :: request
    integer, intent(out), optional :: status
    call wait_for_totals(request, totals, status)
end subroutine

subroutine totals_to_bytes_0(totals, bytes, status)
    type(efp_total), intent(in) :: totals
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_1(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_2(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_3(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_4(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_5(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_6(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_7(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_8(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_9(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_10(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_11(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_12(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_13(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_14(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_to_bytes_15(totals, bytes, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), allocatable, intent(out) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_to_bytes(totals, bytes, status)
end subroutine

subroutine totals_from_bytes_0(bytes, totals, status)
    type(efp_total), intent(inout) :: totals
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_1(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_2(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_3(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_4(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_5(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_6(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_7(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_8(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_9(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_10(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_11(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_12(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_13(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_14(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_from_bytes_15(bytes, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer, intent(out), optional :: status
    call totals_from_bytes(bytes, totals, status)
end subroutine

subroutine totals_to_transport_0(totals, buffer, ranks, status)
    type(efp_total), intent(in) :: totals
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_1(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_2(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_3(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_4(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_5(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_6(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_7(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_8(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_9(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_10(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_11(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_12(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_13(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_14(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_to_transport_15(totals, buffer, ranks, status)
    type(efp_total), intent(in), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(inout) :: buffer(:)
    integer, intent(in), optional :: ranks
    integer, intent(out), optional :: status
    call totals_to_transport(totals, buffer, ranks, status)
end subroutine

subroutine totals_from_transport_0(buffer, totals, status)
    type(efp_total), intent(inout) :: totals
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_1(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_2(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_3(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_4(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_5(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_6(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_7(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_8(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_9(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_10(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_11(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_12(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_13(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_14(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

subroutine totals_from_transport_15(buffer, totals, status)
    type(efp_total), intent(inout), contiguous :: totals(:,:,:,:,:,:,:,:,:,:,:,:,:,:,:)
    real(c_double), intent(in) :: buffer(:)
    integer, intent(out), optional :: status
    call totals_from_transport(buffer, totals, status)
end subroutine

pure subroutine describe_operands_r64(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    real(c_double), intent(in), target :: values(..)
    real(c_double), optional, intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_r64_by_r32(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    real(c_double), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_r32(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    real(c_float), intent(in), target :: values(..)
    real(c_double), optional, intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_r32_by_r32(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    real(c_float), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_i32(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_double), optional, intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_i32_by_r32(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    integer(c_int32_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_i64(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_double), optional, intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

pure subroutine describe_operands_i64_by_r32(sections, values, weights, mask)
    type(section), intent(out) :: sections(3)
    integer(c_int64_t), intent(in), target :: values(..)
    real(c_float), intent(in), target :: weights(..)
    logical, intent(in), target, optional :: mask(..)
    sections%rank = ABSENT
    call describe(values, sections(1))
    if (given(weights)) call describe(weights, sections(2))
    if (present(mask)) call describe(mask, sections(3))
end subroutine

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
