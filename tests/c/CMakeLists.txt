# The examples and the tests of the MPI layer and the Fortran module, which run_layers.py runs.
cmake_minimum_required(VERSION 3.18)
project(layers LANGUAGES C Fortran)

find_package(MPI REQUIRED)
add_subdirectory(../../examples examples)

add_executable(mpi_layer mpi_layer.c)
target_link_libraries(mpi_layer efp::mpi)

add_executable(fortran_module fortran_module.f90)
target_link_libraries(fortran_module efp::fortran)
