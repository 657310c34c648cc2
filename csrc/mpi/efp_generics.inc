! Written by generate.py. Change that file, and run it again.

interface efp_sum
    module procedure sum_0_r64, sum_0_r64_by_r32, sum_0_r32, sum_0_r32_by_r32, sum_0_i32
    module procedure sum_0_i32_by_r32, sum_0_i64, sum_0_i64_by_r32, sum_1_r64, sum_1_r64_by_r32
    module procedure sum_1_r32, sum_1_r32_by_r32, sum_1_i32, sum_1_i32_by_r32, sum_1_i64
    module procedure sum_1_i64_by_r32, sum_2_r64, sum_2_r64_by_r32, sum_2_r32, sum_2_r32_by_r32
    module procedure sum_2_i32, sum_2_i32_by_r32, sum_2_i64, sum_2_i64_by_r32, sum_3_r64
    module procedure sum_3_r64_by_r32, sum_3_r32, sum_3_r32_by_r32, sum_3_i32, sum_3_i32_by_r32
    module procedure sum_3_i64, sum_3_i64_by_r32, sum_4_r64, sum_4_r64_by_r32, sum_4_r32
    module procedure sum_4_r32_by_r32, sum_4_i32, sum_4_i32_by_r32, sum_4_i64, sum_4_i64_by_r32
    module procedure sum_5_r64, sum_5_r64_by_r32, sum_5_r32, sum_5_r32_by_r32, sum_5_i32
    module procedure sum_5_i32_by_r32, sum_5_i64, sum_5_i64_by_r32, sum_6_r64, sum_6_r64_by_r32
    module procedure sum_6_r32, sum_6_r32_by_r32, sum_6_i32, sum_6_i32_by_r32, sum_6_i64
    module procedure sum_6_i64_by_r32, sum_7_r64, sum_7_r64_by_r32, sum_7_r32, sum_7_r32_by_r32
    module procedure sum_7_i32, sum_7_i32_by_r32, sum_7_i64, sum_7_i64_by_r32, sum_8_r64
    module procedure sum_8_r64_by_r32, sum_8_r32, sum_8_r32_by_r32, sum_8_i32, sum_8_i32_by_r32
    module procedure sum_8_i64, sum_8_i64_by_r32, sum_9_r64, sum_9_r64_by_r32, sum_9_r32
    module procedure sum_9_r32_by_r32, sum_9_i32, sum_9_i32_by_r32, sum_9_i64, sum_9_i64_by_r32
    module procedure sum_10_r64, sum_10_r64_by_r32, sum_10_r32, sum_10_r32_by_r32, sum_10_i32
    module procedure sum_10_i32_by_r32, sum_10_i64, sum_10_i64_by_r32, sum_11_r64
    module procedure sum_11_r64_by_r32, sum_11_r32, sum_11_r32_by_r32, sum_11_i32
    module procedure sum_11_i32_by_r32, sum_11_i64, sum_11_i64_by_r32, sum_12_r64
    module procedure sum_12_r64_by_r32, sum_12_r32, sum_12_r32_by_r32, sum_12_i32
    module procedure sum_12_i32_by_r32, sum_12_i64, sum_12_i64_by_r32, sum_13_r64
    module procedure sum_13_r64_by_r32, sum_13_r32, sum_13_r32_by_r32, sum_13_i32
    module procedure sum_13_i32_by_r32, sum_13_i64, sum_13_i64_by_r32, sum_14_r64
    module procedure sum_14_r64_by_r32, sum_14_r32, sum_14_r32_by_r32, sum_14_i32
    module procedure sum_14_i32_by_r32, sum_14_i64, sum_14_i64_by_r32, sum_15_r64
    module procedure sum_15_r64_by_r32, sum_15_r32, sum_15_r32_by_r32, sum_15_i32
    module procedure sum_15_i32_by_r32, sum_15_i64, sum_15_i64_by_r32
end interface

interface efp_mean
    module procedure mean_0_r64, mean_0_r64_by_r32, mean_0_r32, mean_0_r32_by_r32, mean_0_i32
    module procedure mean_0_i32_by_r32, mean_0_i64, mean_0_i64_by_r32, mean_1_r64
    module procedure mean_1_r64_by_r32, mean_1_r32, mean_1_r32_by_r32, mean_1_i32
    module procedure mean_1_i32_by_r32, mean_1_i64, mean_1_i64_by_r32, mean_2_r64
    module procedure mean_2_r64_by_r32, mean_2_r32, mean_2_r32_by_r32, mean_2_i32
    module procedure mean_2_i32_by_r32, mean_2_i64, mean_2_i64_by_r32, mean_3_r64
    module procedure mean_3_r64_by_r32, mean_3_r32, mean_3_r32_by_r32, mean_3_i32
    module procedure mean_3_i32_by_r32, mean_3_i64, mean_3_i64_by_r32, mean_4_r64
    module procedure mean_4_r64_by_r32, mean_4_r32, mean_4_r32_by_r32, mean_4_i32
    module procedure mean_4_i32_by_r32, mean_4_i64, mean_4_i64_by_r32, mean_5_r64
    module procedure mean_5_r64_by_r32, mean_5_r32, mean_5_r32_by_r32, mean_5_i32
    module procedure mean_5_i32_by_r32, mean_5_i64, mean_5_i64_by_r32, mean_6_r64
    module procedure mean_6_r64_by_r32, mean_6_r32, mean_6_r32_by_r32, mean_6_i32
    module procedure mean_6_i32_by_r32, mean_6_i64, mean_6_i64_by_r32, mean_7_r64
    module procedure mean_7_r64_by_r32, mean_7_r32, mean_7_r32_by_r32, mean_7_i32
    module procedure mean_7_i32_by_r32, mean_7_i64, mean_7_i64_by_r32, mean_8_r64
    module procedure mean_8_r64_by_r32, mean_8_r32, mean_8_r32_by_r32, mean_8_i32
    module procedure mean_8_i32_by_r32, mean_8_i64, mean_8_i64_by_r32, mean_9_r64
    module procedure mean_9_r64_by_r32, mean_9_r32, mean_9_r32_by_r32, mean_9_i32
    module procedure mean_9_i32_by_r32, mean_9_i64, mean_9_i64_by_r32, mean_10_r64
    module procedure mean_10_r64_by_r32, mean_10_r32, mean_10_r32_by_r32, mean_10_i32
    module procedure mean_10_i32_by_r32, mean_10_i64, mean_10_i64_by_r32, mean_11_r64
    module procedure mean_11_r64_by_r32, mean_11_r32, mean_11_r32_by_r32, mean_11_i32
    module procedure mean_11_i32_by_r32, mean_11_i64, mean_11_i64_by_r32, mean_12_r64
    module procedure mean_12_r64_by_r32, mean_12_r32, mean_12_r32_by_r32, mean_12_i32
    module procedure mean_12_i32_by_r32, mean_12_i64, mean_12_i64_by_r32, mean_13_r64
    module procedure mean_13_r64_by_r32, mean_13_r32, mean_13_r32_by_r32, mean_13_i32
    module procedure mean_13_i32_by_r32, mean_13_i64, mean_13_i64_by_r32, mean_14_r64
    module procedure mean_14_r64_by_r32, mean_14_r32, mean_14_r32_by_r32, mean_14_i32
    module procedure mean_14_i32_by_r32, mean_14_i64, mean_14_i64_by_r32, mean_15_r64
    module procedure mean_15_r64_by_r32, mean_15_r32, mean_15_r32_by_r32, mean_15_i32
    module procedure mean_15_i32_by_r32, mean_15_i64, mean_15_i64_by_r32
end interface

interface efp_norm
    module procedure norm_0_r64, norm_0_r64_by_r32, norm_0_r32, norm_0_r32_by_r32, norm_1_r64
    module procedure norm_1_r64_by_r32, norm_1_r32, norm_1_r32_by_r32, norm_2_r64
    module procedure norm_2_r64_by_r32, norm_2_r32, norm_2_r32_by_r32, norm_3_r64
    module procedure norm_3_r64_by_r32, norm_3_r32, norm_3_r32_by_r32, norm_4_r64
    module procedure norm_4_r64_by_r32, norm_4_r32, norm_4_r32_by_r32, norm_5_r64
    module procedure norm_5_r64_by_r32, norm_5_r32, norm_5_r32_by_r32, norm_6_r64
    module procedure norm_6_r64_by_r32, norm_6_r32, norm_6_r32_by_r32, norm_7_r64
    module procedure norm_7_r64_by_r32, norm_7_r32, norm_7_r32_by_r32, norm_8_r64
    module procedure norm_8_r64_by_r32, norm_8_r32, norm_8_r32_by_r32, norm_9_r64
    module procedure norm_9_r64_by_r32, norm_9_r32, norm_9_r32_by_r32, norm_10_r64
    module procedure norm_10_r64_by_r32, norm_10_r32, norm_10_r32_by_r32, norm_11_r64
    module procedure norm_11_r64_by_r32, norm_11_r32, norm_11_r32_by_r32, norm_12_r64
    module procedure norm_12_r64_by_r32, norm_12_r32, norm_12_r32_by_r32, norm_13_r64
    module procedure norm_13_r64_by_r32, norm_13_r32, norm_13_r32_by_r32, norm_14_r64
    module procedure norm_14_r64_by_r32, norm_14_r32, norm_14_r32_by_r32, norm_15_r64
    module procedure norm_15_r64_by_r32, norm_15_r32, norm_15_r32_by_r32
end interface

interface efp_var
    module procedure var_0_r64, var_0_r64_by_r32, var_0_r32, var_0_r32_by_r32, var_1_r64
    module procedure var_1_r64_by_r32, var_1_r32, var_1_r32_by_r32, var_2_r64, var_2_r64_by_r32
    module procedure var_2_r32, var_2_r32_by_r32, var_3_r64, var_3_r64_by_r32, var_3_r32
    module procedure var_3_r32_by_r32, var_4_r64, var_4_r64_by_r32, var_4_r32, var_4_r32_by_r32
    module procedure var_5_r64, var_5_r64_by_r32, var_5_r32, var_5_r32_by_r32, var_6_r64
    module procedure var_6_r64_by_r32, var_6_r32, var_6_r32_by_r32, var_7_r64, var_7_r64_by_r32
    module procedure var_7_r32, var_7_r32_by_r32, var_8_r64, var_8_r64_by_r32, var_8_r32
    module procedure var_8_r32_by_r32, var_9_r64, var_9_r64_by_r32, var_9_r32, var_9_r32_by_r32
    module procedure var_10_r64, var_10_r64_by_r32, var_10_r32, var_10_r32_by_r32, var_11_r64
    module procedure var_11_r64_by_r32, var_11_r32, var_11_r32_by_r32, var_12_r64
    module procedure var_12_r64_by_r32, var_12_r32, var_12_r32_by_r32, var_13_r64
    module procedure var_13_r64_by_r32, var_13_r32, var_13_r32_by_r32, var_14_r64
    module procedure var_14_r64_by_r32, var_14_r32, var_14_r32_by_r32, var_15_r64
    module procedure var_15_r64_by_r32, var_15_r32, var_15_r32_by_r32
end interface

interface efp_std
    module procedure std_0_r64, std_0_r64_by_r32, std_0_r32, std_0_r32_by_r32, std_1_r64
    module procedure std_1_r64_by_r32, std_1_r32, std_1_r32_by_r32, std_2_r64, std_2_r64_by_r32
    module procedure std_2_r32, std_2_r32_by_r32, std_3_r64, std_3_r64_by_r32, std_3_r32
    module procedure std_3_r32_by_r32, std_4_r64, std_4_r64_by_r32, std_4_r32, std_4_r32_by_r32
    module procedure std_5_r64, std_5_r64_by_r32, std_5_r32, std_5_r32_by_r32, std_6_r64
    module procedure std_6_r64_by_r32, std_6_r32, std_6_r32_by_r32, std_7_r64, std_7_r64_by_r32
    module procedure std_7_r32, std_7_r32_by_r32, std_8_r64, std_8_r64_by_r32, std_8_r32
    module procedure std_8_r32_by_r32, std_9_r64, std_9_r64_by_r32, std_9_r32, std_9_r32_by_r32
    module procedure std_10_r64, std_10_r64_by_r32, std_10_r32, std_10_r32_by_r32, std_11_r64
    module procedure std_11_r64_by_r32, std_11_r32, std_11_r32_by_r32, std_12_r64
    module procedure std_12_r64_by_r32, std_12_r32, std_12_r32_by_r32, std_13_r64
    module procedure std_13_r64_by_r32, std_13_r32, std_13_r32_by_r32, std_14_r64
    module procedure std_14_r64_by_r32, std_14_r32, std_14_r32_by_r32, std_15_r64
    module procedure std_15_r64_by_r32, std_15_r32, std_15_r32_by_r32
end interface

interface efp_max
    module procedure max_0_r64, max_0_r32, max_1_r64, max_1_r32, max_2_r64, max_2_r32, max_3_r64
    module procedure max_3_r32, max_4_r64, max_4_r32, max_5_r64, max_5_r32, max_6_r64, max_6_r32
    module procedure max_7_r64, max_7_r32, max_8_r64, max_8_r32, max_9_r64, max_9_r32, max_10_r64
    module procedure max_10_r32, max_11_r64, max_11_r32, max_12_r64, max_12_r32, max_13_r64
    module procedure max_13_r32, max_14_r64, max_14_r32, max_15_r64, max_15_r32
end interface

interface efp_min
    module procedure min_0_r64, min_0_r32, min_1_r64, min_1_r32, min_2_r64, min_2_r32, min_3_r64
    module procedure min_3_r32, min_4_r64, min_4_r32, min_5_r64, min_5_r32, min_6_r64, min_6_r32
    module procedure min_7_r64, min_7_r32, min_8_r64, min_8_r32, min_9_r64, min_9_r32, min_10_r64
    module procedure min_10_r32, min_11_r64, min_11_r32, min_12_r64, min_12_r32, min_13_r64
    module procedure min_13_r32, min_14_r64, min_14_r32, min_15_r64, min_15_r32
end interface

interface efp_sum_by
    module procedure sum_by_r64_r64_1_i32, sum_by_r64_r64_1_i32_by_r32, sum_by_r64_r64_1_i64
    module procedure sum_by_r64_r64_1_i64_by_r32, sum_by_r64_r64_2_i32
    module procedure sum_by_r64_r64_2_i32_by_r32, sum_by_r64_r64_2_i64
    module procedure sum_by_r64_r64_2_i64_by_r32, sum_by_r64_r64_3_i32
    module procedure sum_by_r64_r64_3_i32_by_r32, sum_by_r64_r64_3_i64
    module procedure sum_by_r64_r64_3_i64_by_r32, sum_by_r64_r64_4_i32
    module procedure sum_by_r64_r64_4_i32_by_r32, sum_by_r64_r64_4_i64
    module procedure sum_by_r64_r64_4_i64_by_r32, sum_by_r64_r64_5_i32
    module procedure sum_by_r64_r64_5_i32_by_r32, sum_by_r64_r64_5_i64
    module procedure sum_by_r64_r64_5_i64_by_r32, sum_by_r64_r64_6_i32
    module procedure sum_by_r64_r64_6_i32_by_r32, sum_by_r64_r64_6_i64
    module procedure sum_by_r64_r64_6_i64_by_r32, sum_by_r64_r64_7_i32
    module procedure sum_by_r64_r64_7_i32_by_r32, sum_by_r64_r64_7_i64
    module procedure sum_by_r64_r64_7_i64_by_r32, sum_by_r64_r32_1_i32
    module procedure sum_by_r64_r32_1_i32_by_r32, sum_by_r64_r32_1_i64
    module procedure sum_by_r64_r32_1_i64_by_r32, sum_by_r64_r32_2_i32
    module procedure sum_by_r64_r32_2_i32_by_r32, sum_by_r64_r32_2_i64
    module procedure sum_by_r64_r32_2_i64_by_r32, sum_by_r64_r32_3_i32
    module procedure sum_by_r64_r32_3_i32_by_r32, sum_by_r64_r32_3_i64
    module procedure sum_by_r64_r32_3_i64_by_r32, sum_by_r64_r32_4_i32
    module procedure sum_by_r64_r32_4_i32_by_r32, sum_by_r64_r32_4_i64
    module procedure sum_by_r64_r32_4_i64_by_r32, sum_by_r64_r32_5_i32
    module procedure sum_by_r64_r32_5_i32_by_r32, sum_by_r64_r32_5_i64
    module procedure sum_by_r64_r32_5_i64_by_r32, sum_by_r64_r32_6_i32
    module procedure sum_by_r64_r32_6_i32_by_r32, sum_by_r64_r32_6_i64
    module procedure sum_by_r64_r32_6_i64_by_r32, sum_by_r64_r32_7_i32
    module procedure sum_by_r64_r32_7_i32_by_r32, sum_by_r64_r32_7_i64
    module procedure sum_by_r64_r32_7_i64_by_r32, sum_by_r32_r64_1_i32
    module procedure sum_by_r32_r64_1_i32_by_r32, sum_by_r32_r64_1_i64
    module procedure sum_by_r32_r64_1_i64_by_r32, sum_by_r32_r64_2_i32
    module procedure sum_by_r32_r64_2_i32_by_r32, sum_by_r32_r64_2_i64
    module procedure sum_by_r32_r64_2_i64_by_r32, sum_by_r32_r64_3_i32
    module procedure sum_by_r32_r64_3_i32_by_r32, sum_by_r32_r64_3_i64
    module procedure sum_by_r32_r64_3_i64_by_r32, sum_by_r32_r64_4_i32
    module procedure sum_by_r32_r64_4_i32_by_r32, sum_by_r32_r64_4_i64
    module procedure sum_by_r32_r64_4_i64_by_r32, sum_by_r32_r64_5_i32
    module procedure sum_by_r32_r64_5_i32_by_r32, sum_by_r32_r64_5_i64
    module procedure sum_by_r32_r64_5_i64_by_r32, sum_by_r32_r64_6_i32
    module procedure sum_by_r32_r64_6_i32_by_r32, sum_by_r32_r64_6_i64
    module procedure sum_by_r32_r64_6_i64_by_r32, sum_by_r32_r64_7_i32
    module procedure sum_by_r32_r64_7_i32_by_r32, sum_by_r32_r64_7_i64
    module procedure sum_by_r32_r64_7_i64_by_r32, sum_by_r32_r32_1_i32
    module procedure sum_by_r32_r32_1_i32_by_r32, sum_by_r32_r32_1_i64
    module procedure sum_by_r32_r32_1_i64_by_r32, sum_by_r32_r32_2_i32
    module procedure sum_by_r32_r32_2_i32_by_r32, sum_by_r32_r32_2_i64
    module procedure sum_by_r32_r32_2_i64_by_r32, sum_by_r32_r32_3_i32
    module procedure sum_by_r32_r32_3_i32_by_r32, sum_by_r32_r32_3_i64
    module procedure sum_by_r32_r32_3_i64_by_r32, sum_by_r32_r32_4_i32
    module procedure sum_by_r32_r32_4_i32_by_r32, sum_by_r32_r32_4_i64
    module procedure sum_by_r32_r32_4_i64_by_r32, sum_by_r32_r32_5_i32
    module procedure sum_by_r32_r32_5_i32_by_r32, sum_by_r32_r32_5_i64
    module procedure sum_by_r32_r32_5_i64_by_r32, sum_by_r32_r32_6_i32
    module procedure sum_by_r32_r32_6_i32_by_r32, sum_by_r32_r32_6_i64
    module procedure sum_by_r32_r32_6_i64_by_r32, sum_by_r32_r32_7_i32
    module procedure sum_by_r32_r32_7_i32_by_r32, sum_by_r32_r32_7_i64
    module procedure sum_by_r32_r32_7_i64_by_r32
end interface

interface efp_dot
    module procedure dot_r64_r64_0, dot_r64_r64_1, dot_r64_r64_2, dot_r64_r64_3, dot_r64_r64_4
    module procedure dot_r64_r64_5, dot_r64_r64_6, dot_r64_r64_7, dot_r64_r64_8, dot_r64_r64_9
    module procedure dot_r64_r64_10, dot_r64_r64_11, dot_r64_r64_12, dot_r64_r64_13
    module procedure dot_r64_r64_14, dot_r64_r64_15, dot_r64_r32_0, dot_r64_r32_1, dot_r64_r32_2
    module procedure dot_r64_r32_3, dot_r64_r32_4, dot_r64_r32_5, dot_r64_r32_6, dot_r64_r32_7
    module procedure dot_r64_r32_8, dot_r64_r32_9, dot_r64_r32_10, dot_r64_r32_11, dot_r64_r32_12
    module procedure dot_r64_r32_13, dot_r64_r32_14, dot_r64_r32_15, dot_r32_r64_0, dot_r32_r64_1
    module procedure dot_r32_r64_2, dot_r32_r64_3, dot_r32_r64_4, dot_r32_r64_5, dot_r32_r64_6
    module procedure dot_r32_r64_7, dot_r32_r64_8, dot_r32_r64_9, dot_r32_r64_10, dot_r32_r64_11
    module procedure dot_r32_r64_12, dot_r32_r64_13, dot_r32_r64_14, dot_r32_r64_15
    module procedure dot_r32_r32_0, dot_r32_r32_1, dot_r32_r32_2, dot_r32_r32_3, dot_r32_r32_4
    module procedure dot_r32_r32_5, dot_r32_r32_6, dot_r32_r32_7, dot_r32_r32_8, dot_r32_r32_9
    module procedure dot_r32_r32_10, dot_r32_r32_11, dot_r32_r32_12, dot_r32_r32_13
    module procedure dot_r32_r32_14, dot_r32_r32_15
end interface

interface efp_matmul
    module procedure matmul_22_r64_r64, matmul_22_r64_r32, matmul_22_r32_r64, matmul_22_r32_r32
    module procedure matmul_21_r64_r64, matmul_21_r64_r32, matmul_21_r32_r64, matmul_21_r32_r32
    module procedure matmul_12_r64_r64, matmul_12_r64_r32, matmul_12_r32_r64, matmul_12_r32_r32
end interface

interface efp_matmul_into
    module procedure matmul_into_22_r64_r64_r64, matmul_into_22_r64_r64_r32
    module procedure matmul_into_22_r64_r32_r64, matmul_into_22_r64_r32_r32
    module procedure matmul_into_22_r32_r64_r64, matmul_into_22_r32_r64_r32
    module procedure matmul_into_22_r32_r32_r64, matmul_into_22_r32_r32_r32
    module procedure matmul_into_21_r64_r64_r64, matmul_into_21_r64_r64_r32
    module procedure matmul_into_21_r64_r32_r64, matmul_into_21_r64_r32_r32
    module procedure matmul_into_21_r32_r64_r64, matmul_into_21_r32_r64_r32
    module procedure matmul_into_21_r32_r32_r64, matmul_into_21_r32_r32_r32
    module procedure matmul_into_12_r64_r64_r64, matmul_into_12_r64_r64_r32
    module procedure matmul_into_12_r64_r32_r64, matmul_into_12_r64_r32_r32
    module procedure matmul_into_12_r32_r64_r64, matmul_into_12_r32_r64_r32
    module procedure matmul_into_12_r32_r32_r64, matmul_into_12_r32_r32_r32
end interface

interface efp_csr_matvec
    module procedure csr_i32_i32_r64_r64_1, csr_i32_i32_r64_r64_2, csr_i32_i32_r64_r64_3
    module procedure csr_i32_i32_r64_r32_1, csr_i32_i32_r64_r32_2, csr_i32_i32_r64_r32_3
    module procedure csr_i32_i32_r32_r64_1, csr_i32_i32_r32_r64_2, csr_i32_i32_r32_r64_3
    module procedure csr_i32_i32_r32_r32_1, csr_i32_i32_r32_r32_2, csr_i32_i32_r32_r32_3
    module procedure csr_i32_i64_r64_r64_1, csr_i32_i64_r64_r64_2, csr_i32_i64_r64_r64_3
    module procedure csr_i32_i64_r64_r32_1, csr_i32_i64_r64_r32_2, csr_i32_i64_r64_r32_3
    module procedure csr_i32_i64_r32_r64_1, csr_i32_i64_r32_r64_2, csr_i32_i64_r32_r64_3
    module procedure csr_i32_i64_r32_r32_1, csr_i32_i64_r32_r32_2, csr_i32_i64_r32_r32_3
    module procedure csr_i64_i32_r64_r64_1, csr_i64_i32_r64_r64_2, csr_i64_i32_r64_r64_3
    module procedure csr_i64_i32_r64_r32_1, csr_i64_i32_r64_r32_2, csr_i64_i32_r64_r32_3
    module procedure csr_i64_i32_r32_r64_1, csr_i64_i32_r32_r64_2, csr_i64_i32_r32_r64_3
    module procedure csr_i64_i32_r32_r32_1, csr_i64_i32_r32_r32_2, csr_i64_i32_r32_r32_3
    module procedure csr_i64_i64_r64_r64_1, csr_i64_i64_r64_r64_2, csr_i64_i64_r64_r64_3
    module procedure csr_i64_i64_r64_r32_1, csr_i64_i64_r64_r32_2, csr_i64_i64_r64_r32_3
    module procedure csr_i64_i64_r32_r64_1, csr_i64_i64_r32_r64_2, csr_i64_i64_r32_r64_3
    module procedure csr_i64_i64_r32_r32_1, csr_i64_i64_r32_r32_2, csr_i64_i64_r32_r32_3
end interface

interface efp_add
    module procedure add_r64_0, add_r64_0_by_r32, add_r32_0, add_r32_0_by_r32, add_i32_0
    module procedure add_i32_0_by_r32, add_i64_0, add_i64_0_by_r32
    module procedure add_r64_1, add_r64_1_by_r32, add_r64_2, add_r64_2_by_r32, add_r64_3
    module procedure add_r64_3_by_r32, add_r64_4, add_r64_4_by_r32, add_r64_5, add_r64_5_by_r32
    module procedure add_r64_6, add_r64_6_by_r32, add_r64_7, add_r64_7_by_r32, add_r64_8
    module procedure add_r64_8_by_r32, add_r64_9, add_r64_9_by_r32, add_r64_10, add_r64_10_by_r32
    module procedure add_r64_11, add_r64_11_by_r32, add_r64_12, add_r64_12_by_r32, add_r64_13
    module procedure add_r64_13_by_r32, add_r64_14, add_r64_14_by_r32, add_r64_15
    module procedure add_r64_15_by_r32, add_r32_1, add_r32_1_by_r32, add_r32_2, add_r32_2_by_r32
    module procedure add_r32_3, add_r32_3_by_r32, add_r32_4, add_r32_4_by_r32, add_r32_5
    module procedure add_r32_5_by_r32, add_r32_6, add_r32_6_by_r32, add_r32_7, add_r32_7_by_r32
    module procedure add_r32_8, add_r32_8_by_r32, add_r32_9, add_r32_9_by_r32, add_r32_10
    module procedure add_r32_10_by_r32, add_r32_11, add_r32_11_by_r32, add_r32_12
    module procedure add_r32_12_by_r32, add_r32_13, add_r32_13_by_r32, add_r32_14
    module procedure add_r32_14_by_r32, add_r32_15, add_r32_15_by_r32, add_i32_1
    module procedure add_i32_1_by_r32, add_i32_2, add_i32_2_by_r32, add_i32_3, add_i32_3_by_r32
    module procedure add_i32_4, add_i32_4_by_r32, add_i32_5, add_i32_5_by_r32, add_i32_6
    module procedure add_i32_6_by_r32, add_i32_7, add_i32_7_by_r32, add_i32_8, add_i32_8_by_r32
    module procedure add_i32_9, add_i32_9_by_r32, add_i32_10, add_i32_10_by_r32, add_i32_11
    module procedure add_i32_11_by_r32, add_i32_12, add_i32_12_by_r32, add_i32_13
    module procedure add_i32_13_by_r32, add_i32_14, add_i32_14_by_r32, add_i32_15
    module procedure add_i32_15_by_r32, add_i64_1, add_i64_1_by_r32, add_i64_2, add_i64_2_by_r32
    module procedure add_i64_3, add_i64_3_by_r32, add_i64_4, add_i64_4_by_r32, add_i64_5
    module procedure add_i64_5_by_r32, add_i64_6, add_i64_6_by_r32, add_i64_7, add_i64_7_by_r32
    module procedure add_i64_8, add_i64_8_by_r32, add_i64_9, add_i64_9_by_r32, add_i64_10
    module procedure add_i64_10_by_r32, add_i64_11, add_i64_11_by_r32, add_i64_12
    module procedure add_i64_12_by_r32, add_i64_13, add_i64_13_by_r32, add_i64_14
    module procedure add_i64_14_by_r32, add_i64_15, add_i64_15_by_r32
    module procedure add_layers_r64_1, add_layers_r64_1_by_r32, add_layers_r64_2
    module procedure add_layers_r64_2_by_r32, add_layers_r64_3, add_layers_r64_3_by_r32
    module procedure add_layers_r64_4, add_layers_r64_4_by_r32, add_layers_r64_5
    module procedure add_layers_r64_5_by_r32, add_layers_r64_6, add_layers_r64_6_by_r32
    module procedure add_layers_r64_7, add_layers_r64_7_by_r32, add_layers_r64_8
    module procedure add_layers_r64_8_by_r32, add_layers_r64_9, add_layers_r64_9_by_r32
    module procedure add_layers_r64_10, add_layers_r64_10_by_r32, add_layers_r64_11
    module procedure add_layers_r64_11_by_r32, add_layers_r64_12, add_layers_r64_12_by_r32
    module procedure add_layers_r64_13, add_layers_r64_13_by_r32, add_layers_r64_14
    module procedure add_layers_r64_14_by_r32, add_layers_r64_15, add_layers_r64_15_by_r32
    module procedure add_layers_r32_1, add_layers_r32_1_by_r32, add_layers_r32_2
    module procedure add_layers_r32_2_by_r32, add_layers_r32_3, add_layers_r32_3_by_r32
    module procedure add_layers_r32_4, add_layers_r32_4_by_r32, add_layers_r32_5
    module procedure add_layers_r32_5_by_r32, add_layers_r32_6, add_layers_r32_6_by_r32
    module procedure add_layers_r32_7, add_layers_r32_7_by_r32, add_layers_r32_8
    module procedure add_layers_r32_8_by_r32, add_layers_r32_9, add_layers_r32_9_by_r32
    module procedure add_layers_r32_10, add_layers_r32_10_by_r32, add_layers_r32_11
    module procedure add_layers_r32_11_by_r32, add_layers_r32_12, add_layers_r32_12_by_r32
    module procedure add_layers_r32_13, add_layers_r32_13_by_r32, add_layers_r32_14
    module procedure add_layers_r32_14_by_r32, add_layers_r32_15, add_layers_r32_15_by_r32
    module procedure add_layers_i32_1, add_layers_i32_1_by_r32, add_layers_i32_2
    module procedure add_layers_i32_2_by_r32, add_layers_i32_3, add_layers_i32_3_by_r32
    module procedure add_layers_i32_4, add_layers_i32_4_by_r32, add_layers_i32_5
    module procedure add_layers_i32_5_by_r32, add_layers_i32_6, add_layers_i32_6_by_r32
    module procedure add_layers_i32_7, add_layers_i32_7_by_r32, add_layers_i32_8
    module procedure add_layers_i32_8_by_r32, add_layers_i32_9, add_layers_i32_9_by_r32
    module procedure add_layers_i32_10, add_layers_i32_10_by_r32, add_layers_i32_11
    module procedure add_layers_i32_11_by_r32, add_layers_i32_12, add_layers_i32_12_by_r32
    module procedure add_layers_i32_13, add_layers_i32_13_by_r32, add_layers_i32_14
    module procedure add_layers_i32_14_by_r32, add_layers_i32_15, add_layers_i32_15_by_r32
    module procedure add_layers_i64_1, add_layers_i64_1_by_r32, add_layers_i64_2
    module procedure add_layers_i64_2_by_r32, add_layers_i64_3, add_layers_i64_3_by_r32
    module procedure add_layers_i64_4, add_layers_i64_4_by_r32, add_layers_i64_5
    module procedure add_layers_i64_5_by_r32, add_layers_i64_6, add_layers_i64_6_by_r32
    module procedure add_layers_i64_7, add_layers_i64_7_by_r32, add_layers_i64_8
    module procedure add_layers_i64_8_by_r32, add_layers_i64_9, add_layers_i64_9_by_r32
    module procedure add_layers_i64_10, add_layers_i64_10_by_r32, add_layers_i64_11
    module procedure add_layers_i64_11_by_r32, add_layers_i64_12, add_layers_i64_12_by_r32
    module procedure add_layers_i64_13, add_layers_i64_13_by_r32, add_layers_i64_14
    module procedure add_layers_i64_14_by_r32, add_layers_i64_15, add_layers_i64_15_by_r32
    module procedure add_by_r64_1_i32, add_by_r64_1_i32_by_r32, add_by_r64_1_i64
    module procedure add_by_r64_1_i64_by_r32, add_by_r64_2_i32, add_by_r64_2_i32_by_r32
    module procedure add_by_r64_2_i64, add_by_r64_2_i64_by_r32, add_by_r64_3_i32
    module procedure add_by_r64_3_i32_by_r32, add_by_r64_3_i64, add_by_r64_3_i64_by_r32
    module procedure add_by_r64_4_i32, add_by_r64_4_i32_by_r32, add_by_r64_4_i64
    module procedure add_by_r64_4_i64_by_r32, add_by_r64_5_i32, add_by_r64_5_i32_by_r32
    module procedure add_by_r64_5_i64, add_by_r64_5_i64_by_r32, add_by_r64_6_i32
    module procedure add_by_r64_6_i32_by_r32, add_by_r64_6_i64, add_by_r64_6_i64_by_r32
    module procedure add_by_r64_7_i32, add_by_r64_7_i32_by_r32, add_by_r64_7_i64
    module procedure add_by_r64_7_i64_by_r32, add_by_r32_1_i32, add_by_r32_1_i32_by_r32
    module procedure add_by_r32_1_i64, add_by_r32_1_i64_by_r32, add_by_r32_2_i32
    module procedure add_by_r32_2_i32_by_r32, add_by_r32_2_i64, add_by_r32_2_i64_by_r32
    module procedure add_by_r32_3_i32, add_by_r32_3_i32_by_r32, add_by_r32_3_i64
    module procedure add_by_r32_3_i64_by_r32, add_by_r32_4_i32, add_by_r32_4_i32_by_r32
    module procedure add_by_r32_4_i64, add_by_r32_4_i64_by_r32, add_by_r32_5_i32
    module procedure add_by_r32_5_i32_by_r32, add_by_r32_5_i64, add_by_r32_5_i64_by_r32
    module procedure add_by_r32_6_i32, add_by_r32_6_i32_by_r32, add_by_r32_6_i64
    module procedure add_by_r32_6_i64_by_r32, add_by_r32_7_i32, add_by_r32_7_i32_by_r32
    module procedure add_by_r32_7_i64, add_by_r32_7_i64_by_r32, add_by_i32_1_i32
    module procedure add_by_i32_1_i32_by_r32, add_by_i32_1_i64, add_by_i32_1_i64_by_r32
    module procedure add_by_i32_2_i32, add_by_i32_2_i32_by_r32, add_by_i32_2_i64
    module procedure add_by_i32_2_i64_by_r32, add_by_i32_3_i32, add_by_i32_3_i32_by_r32
    module procedure add_by_i32_3_i64, add_by_i32_3_i64_by_r32, add_by_i32_4_i32
    module procedure add_by_i32_4_i32_by_r32, add_by_i32_4_i64, add_by_i32_4_i64_by_r32
    module procedure add_by_i32_5_i32, add_by_i32_5_i32_by_r32, add_by_i32_5_i64
    module procedure add_by_i32_5_i64_by_r32, add_by_i32_6_i32, add_by_i32_6_i32_by_r32
    module procedure add_by_i32_6_i64, add_by_i32_6_i64_by_r32, add_by_i32_7_i32
    module procedure add_by_i32_7_i32_by_r32, add_by_i32_7_i64, add_by_i32_7_i64_by_r32
    module procedure add_by_i64_1_i32, add_by_i64_1_i32_by_r32, add_by_i64_1_i64
    module procedure add_by_i64_1_i64_by_r32, add_by_i64_2_i32, add_by_i64_2_i32_by_r32
    module procedure add_by_i64_2_i64, add_by_i64_2_i64_by_r32, add_by_i64_3_i32
    module procedure add_by_i64_3_i32_by_r32, add_by_i64_3_i64, add_by_i64_3_i64_by_r32
    module procedure add_by_i64_4_i32, add_by_i64_4_i32_by_r32, add_by_i64_4_i64
    module procedure add_by_i64_4_i64_by_r32, add_by_i64_5_i32, add_by_i64_5_i32_by_r32
    module procedure add_by_i64_5_i64, add_by_i64_5_i64_by_r32, add_by_i64_6_i32
    module procedure add_by_i64_6_i32_by_r32, add_by_i64_6_i64, add_by_i64_6_i64_by_r32
    module procedure add_by_i64_7_i32, add_by_i64_7_i32_by_r32, add_by_i64_7_i64
    module procedure add_by_i64_7_i64_by_r32
    module procedure add_listed_r64_0, add_listed_r64_1, add_listed_r64_2, add_listed_r64_3
    module procedure add_listed_r64_4, add_listed_r64_5, add_listed_r64_6, add_listed_r64_7
    module procedure add_listed_r64_8, add_listed_r64_9, add_listed_r64_10, add_listed_r64_11
    module procedure add_listed_r64_12, add_listed_r64_13, add_listed_r64_14, add_listed_r64_15
    module procedure add_listed_r32_0, add_listed_r32_1, add_listed_r32_2, add_listed_r32_3
    module procedure add_listed_r32_4, add_listed_r32_5, add_listed_r32_6, add_listed_r32_7
    module procedure add_listed_r32_8, add_listed_r32_9, add_listed_r32_10, add_listed_r32_11
    module procedure add_listed_r32_12, add_listed_r32_13, add_listed_r32_14, add_listed_r32_15
    module procedure add_listed_products_0, add_listed_products_1, add_listed_products_2
    module procedure add_listed_products_3, add_listed_products_4, add_listed_products_5
    module procedure add_listed_products_6, add_listed_products_7, add_listed_products_8
    module procedure add_listed_products_9, add_listed_products_10, add_listed_products_11
    module procedure add_listed_products_12, add_listed_products_13, add_listed_products_14
    module procedure add_listed_products_15
end interface

interface efp_allreduce
    module procedure allreduce_r64_0, allreduce_r64_1, allreduce_r64_2, allreduce_r64_3
    module procedure allreduce_r64_4, allreduce_r64_5, allreduce_r64_6, allreduce_r64_7
    module procedure allreduce_r64_8, allreduce_r64_9, allreduce_r64_10, allreduce_r64_11
    module procedure allreduce_r64_12, allreduce_r64_13, allreduce_r64_14, allreduce_r64_15
    module procedure allreduce_r32_0, allreduce_r32_1, allreduce_r32_2, allreduce_r32_3
    module procedure allreduce_r32_4, allreduce_r32_5, allreduce_r32_6, allreduce_r32_7
    module procedure allreduce_r32_8, allreduce_r32_9, allreduce_r32_10, allreduce_r32_11
    module procedure allreduce_r32_12, allreduce_r32_13, allreduce_r32_14, allreduce_r32_15
    module procedure allreduce_totals_0, allreduce_totals_1, allreduce_totals_2
    module procedure allreduce_totals_3, allreduce_totals_4, allreduce_totals_5
    module procedure allreduce_totals_6, allreduce_totals_7, allreduce_totals_8
    module procedure allreduce_totals_9, allreduce_totals_10, allreduce_totals_11
    module procedure allreduce_totals_12, allreduce_totals_13, allreduce_totals_14
    module procedure allreduce_totals_15
end interface

interface efp_share
    module procedure share_i32, share_i64
end interface

interface efp_iallreduce
    module procedure iallreduce_totals_0, iallreduce_totals_1, iallreduce_totals_2
    module procedure iallreduce_totals_3, iallreduce_totals_4, iallreduce_totals_5
    module procedure iallreduce_totals_6, iallreduce_totals_7, iallreduce_totals_8
    module procedure iallreduce_totals_9, iallreduce_totals_10, iallreduce_totals_11
    module procedure iallreduce_totals_12, iallreduce_totals_13, iallreduce_totals_14
    module procedure iallreduce_totals_15
end interface

interface efp_wait
    module procedure wait_for_totals_0, wait_for_totals_1, wait_for_totals_2, wait_for_totals_3
    module procedure wait_for_totals_4, wait_for_totals_5, wait_for_totals_6, wait_for_totals_7
    module procedure wait_for_totals_8, wait_for_totals_9, wait_for_totals_10
    module procedure wait_for_totals_11, wait_for_totals_12, wait_for_totals_13
    module procedure wait_for_totals_14, wait_for_totals_15
end interface

interface efp_to_bytes
    module procedure totals_to_bytes_0, totals_to_bytes_1, totals_to_bytes_2, totals_to_bytes_3
    module procedure totals_to_bytes_4, totals_to_bytes_5, totals_to_bytes_6, totals_to_bytes_7
    module procedure totals_to_bytes_8, totals_to_bytes_9, totals_to_bytes_10
    module procedure totals_to_bytes_11, totals_to_bytes_12, totals_to_bytes_13
    module procedure totals_to_bytes_14, totals_to_bytes_15
end interface

interface efp_from_bytes
    module procedure totals_from_bytes_0, totals_from_bytes_1, totals_from_bytes_2
    module procedure totals_from_bytes_3, totals_from_bytes_4, totals_from_bytes_5
    module procedure totals_from_bytes_6, totals_from_bytes_7, totals_from_bytes_8
    module procedure totals_from_bytes_9, totals_from_bytes_10, totals_from_bytes_11
    module procedure totals_from_bytes_12, totals_from_bytes_13, totals_from_bytes_14
    module procedure totals_from_bytes_15
end interface

interface efp_to_transport
    module procedure totals_to_transport_0, totals_to_transport_1, totals_to_transport_2
    module procedure totals_to_transport_3, totals_to_transport_4, totals_to_transport_5
    module procedure totals_to_transport_6, totals_to_transport_7, totals_to_transport_8
    module procedure totals_to_transport_9, totals_to_transport_10, totals_to_transport_11
    module procedure totals_to_transport_12, totals_to_transport_13, totals_to_transport_14
    module procedure totals_to_transport_15
end interface

interface efp_from_transport
    module procedure totals_from_transport_0, totals_from_transport_1, totals_from_transport_2
    module procedure totals_from_transport_3, totals_from_transport_4, totals_from_transport_5
    module procedure totals_from_transport_6, totals_from_transport_7, totals_from_transport_8
    module procedure totals_from_transport_9, totals_from_transport_10
    module procedure totals_from_transport_11, totals_from_transport_12
    module procedure totals_from_transport_13, totals_from_transport_14
    module procedure totals_from_transport_15
end interface

interface describe_operands
    module procedure describe_operands_r64, describe_operands_r64_by_r32, describe_operands_r32
    module procedure describe_operands_r32_by_r32, describe_operands_i32
    module procedure describe_operands_i32_by_r32, describe_operands_i64
    module procedure describe_operands_i64_by_r32
end interface

interface describe
    module procedure describe_r64
    module procedure describe_r32
    module procedure describe_i32
    module procedure describe_i64
    module procedure describe_mask
end interface
