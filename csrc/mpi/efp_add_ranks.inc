! The forms of efp_add for each rank, which only flatten their arrays.

subroutine add_doubles_0(acc, index, values, status)
    real(c_double), intent(in) :: values
    include 'efp_add_arguments.inc'
    call add_doubles(acc, index, [values], 1_c_size_t, status)
end subroutine

subroutine add_doubles_1(acc, index, values, status)
    real(c_double), intent(in) :: values(:)
    include 'efp_add_arguments.inc'
    call add_doubles(acc, index, values, length(values), status)
end subroutine

subroutine add_doubles_2(acc, index, values, status)
    real(c_double), intent(in) :: values(:, :)
    include 'efp_add_arguments.inc'
    call add_doubles(acc, index, values, length(values), status)
end subroutine

subroutine add_doubles_3(acc, index, values, status)
    real(c_double), intent(in) :: values(:, :, :)
    include 'efp_add_arguments.inc'
    call add_doubles(acc, index, values, length(values), status)
end subroutine

subroutine add_doubles_4(acc, index, values, status)
    real(c_double), intent(in) :: values(:, :, :, :)
    include 'efp_add_arguments.inc'
    call add_doubles(acc, index, values, length(values), status)
end subroutine

subroutine add_doubles_5(acc, index, values, status)
    real(c_double), intent(in) :: values(:, :, :, :, :)
    include 'efp_add_arguments.inc'
    call add_doubles(acc, index, values, length(values), status)
end subroutine

subroutine add_floats_0(acc, index, values, status)
    real(c_float), intent(in) :: values
    include 'efp_add_arguments.inc'
    call add_floats(acc, index, [values], 1_c_size_t, status)
end subroutine

subroutine add_floats_1(acc, index, values, status)
    real(c_float), intent(in) :: values(:)
    include 'efp_add_arguments.inc'
    call add_floats(acc, index, values, length(values), status)
end subroutine

subroutine add_floats_2(acc, index, values, status)
    real(c_float), intent(in) :: values(:, :)
    include 'efp_add_arguments.inc'
    call add_floats(acc, index, values, length(values), status)
end subroutine

subroutine add_floats_3(acc, index, values, status)
    real(c_float), intent(in) :: values(:, :, :)
    include 'efp_add_arguments.inc'
    call add_floats(acc, index, values, length(values), status)
end subroutine

subroutine add_floats_4(acc, index, values, status)
    real(c_float), intent(in) :: values(:, :, :, :)
    include 'efp_add_arguments.inc'
    call add_floats(acc, index, values, length(values), status)
end subroutine

subroutine add_floats_5(acc, index, values, status)
    real(c_float), intent(in) :: values(:, :, :, :, :)
    include 'efp_add_arguments.inc'
    call add_floats(acc, index, values, length(values), status)
end subroutine

subroutine add_products_0(acc, index, values, weights, status)
    real(c_double), intent(in) :: values, weights
    include 'efp_add_arguments.inc'
    call add_products(acc, index, [values], [weights], [1_c_size_t], [1_c_size_t], status)
end subroutine

subroutine add_products_1(acc, index, values, weights, status)
    real(c_double), intent(in) :: values(:), weights(:)
    include 'efp_add_arguments.inc'
    call add_products(acc, index, values, weights, shape(values, c_size_t), &
                      shape(weights, c_size_t), status)
end subroutine

subroutine add_products_2(acc, index, values, weights, status)
    real(c_double), intent(in) :: values(:, :), weights(:, :)
    include 'efp_add_arguments.inc'
    call add_products(acc, index, values, weights, shape(values, c_size_t), &
                      shape(weights, c_size_t), status)
end subroutine

subroutine add_products_3(acc, index, values, weights, status)
    real(c_double), intent(in) :: values(:, :, :), weights(:, :, :)
    include 'efp_add_arguments.inc'
    call add_products(acc, index, values, weights, shape(values, c_size_t), &
                      shape(weights, c_size_t), status)
end subroutine

subroutine add_products_4(acc, index, values, weights, status)
    real(c_double), intent(in) :: values(:, :, :, :), weights(:, :, :, :)
    include 'efp_add_arguments.inc'
    call add_products(acc, index, values, weights, shape(values, c_size_t), &
                      shape(weights, c_size_t), status)
end subroutine

subroutine add_products_5(acc, index, values, weights, status)
    real(c_double), intent(in) :: values(:, :, :, :, :), weights(:, :, :, :, :)
    include 'efp_add_arguments.inc'
    call add_products(acc, index, values, weights, shape(values, c_size_t), &
                      shape(weights, c_size_t), status)
end subroutine
