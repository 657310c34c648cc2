# The tests of the MPI layer and the Fortran module, and the examples, which run_layers.py runs.
# They are built from outside, against an installed efp.
cmake_minimum_required(VERSION 3.18)
project(layers LANGUAGES C Fortran)

find_package(efp 0.1 REQUIRED)
find_package(Python REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS Fortran)

add_executable(mpi_layer mpi_layer.c)
add_executable(mpi_meshes mpi_meshes.c)
add_executable(mpi_products mpi_products.c)
add_executable(shared_mesh_c shared_mesh.c)
add_executable(heat_c ../../examples/heat.c)
foreach(name mpi_layer mpi_meshes mpi_products shared_mesh_c heat_c)
    target_link_libraries(${name} efp::mpi)
endforeach()

add_library(needs INTERFACE)
target_link_libraries(needs INTERFACE efp::fortran)
if(NOT MPI_Fortran_HAVE_F08_MODULE)
    add_library(mpi_modules STATIC mpi_modules.f90)
    target_link_libraries(mpi_modules MPI::MPI_Fortran)
    target_link_libraries(needs INTERFACE mpi_modules)
    include_directories(${PROJECT_BINARY_DIR})
endif()

# For each call that it refuses, flang lists all that it might have been, so it is given a sample.
set(step 15)
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    set(step 1)
endif()
add_custom_command(OUTPUT sections.f90 whole.f90 DEPENDS assumed_size.py
    COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/assumed_size.py ${step})
add_executable(whole EXCLUDE_FROM_ALL whole.f90)
target_link_libraries(whole needs)

set(programs fortran_arrays fortran_groups fortran_module fortran_products fortran_statistics
    fortran_totals sections shared_job shared_mesh ../../examples/heat ../../examples/ocean
    ../../examples/poisson)
set(threaded fortran_totals ocean)
if(EFP_HAS_REDUCTION)
    list(APPEND programs fortran_reduction)
    list(APPEND threaded fortran_reduction)
endif()
foreach(source ${programs})
    get_filename_component(name ${source} NAME)
    add_executable(${name} ${source}.f90)
    target_link_libraries(${name} needs)
endforeach()
# gfortran 16 warns of the assumed-size weights that these tests are about.
foreach(name fortran_arrays fortran_groups)
    target_compile_options(${name} PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wno-surprising>)
endforeach()
foreach(name ${threaded})
    target_link_libraries(${name} OpenMP::OpenMP_Fortran)
endforeach()
