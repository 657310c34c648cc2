# For add_subdirectory(). It defines three static libraries:
#   efp::efp      the core
#   efp::mpi      the MPI layer, if find_package(MPI) came first
#   efp::fortran  the Fortran module, if that found MPI for Fortran too
cmake_minimum_required(VERSION 3.18)
project(efp LANGUAGES C)

find_package(Threads REQUIRED)

function(efp_library name target)
    add_library(${target} STATIC ${ARGN})
    add_library(efp::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
    # These follow the project's own flags, so that its -Ofast cannot reorder the arithmetic.
    set(ieee -O3 -fno-fast-math -fno-unsafe-math-optimizations -ffp-contract=off -fno-math-errno)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${ieee}>")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS kernels/*.c engine/*.c core/*.c)
efp_library(efp efp ${sources})
target_include_directories(efp PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(efp PUBLIC Threads::Threads m)

if(TARGET MPI::MPI_C)
    efp_library(mpi efp_mpi mpi/efp_mpi.c)
    target_include_directories(efp_mpi PUBLIC mpi)
    target_link_libraries(efp_mpi PUBLIC efp MPI::MPI_C)
endif()

if(TARGET MPI::MPI_C AND TARGET MPI::MPI_Fortran)
    efp_library(fortran efp_fortran mpi/efp.f90)
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
    set_target_properties(efp_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
    target_include_directories(efp_fortran PUBLIC ${modules})
    target_link_libraries(efp_fortran PUBLIC MPI::MPI_Fortran PRIVATE efp_mpi)
endif()
