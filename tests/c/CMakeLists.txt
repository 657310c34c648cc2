# The tests of the MPI layer and the Fortran module, and the examples, which run_layers.py runs.
# They are built from outside, against an installed efp.
cmake_minimum_required(VERSION 3.18)
project(layers LANGUAGES C Fortran)

find_package(efp 0.1 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS Fortran)

add_executable(mpi_layer mpi_layer.c)
add_executable(heat_c ../../examples/heat.c)
target_link_libraries(mpi_layer efp::mpi)
target_link_libraries(heat_c efp::mpi)

foreach(source fortran_module fortran_totals shared_job ../../examples/heat ../../examples/ocean)
    get_filename_component(name ${source} NAME)
    add_executable(${name} ${source}.f90)
    target_link_libraries(${name} efp::fortran OpenMP::OpenMP_Fortran)
endforeach()
