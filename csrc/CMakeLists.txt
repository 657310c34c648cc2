# Build and install this folder, or give it to add_subdirectory(). It defines:
#   efp::efp      the core
#   efp::mpi      the MPI layer, if there is MPI
#   efp::fortran  the Fortran module, if there is MPI for Fortran too
# EFP_HAS_REDUCTION tells whether that module has OpenMP's reduction(+:total).
# As the top project it looks for MPI and Fortran. Otherwise find_package(MPI) must come first.
cmake_minimum_required(VERSION 3.18)
project(efp VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(shared OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(shared ${BUILD_SHARED_LIBS})
    include(CheckLanguage)
    check_language(Fortran)
    if(CMAKE_Fortran_COMPILER)
        enable_language(Fortran)
    endif()
    find_package(MPI)
endif()
# A target alone proves nothing, since CMake 4.5 defines it before it tests it.
foreach(language C Fortran)
    set(has_mpi_${language} OFF)
    if(TARGET MPI::MPI_${language} AND (MPI_${language}_FOUND OR NOT DEFINED MPI_${language}_FOUND))
        set(has_mpi_${language} ON)
    endif()
endforeach()
# The first mpicc and mpifort on the path may belong to different MPIs, whose handles do not mix.
if(has_mpi_C AND has_mpi_Fortran AND MPI_C_LIBRARIES AND MPI_Fortran_LIBRARIES)
    set(only_in_c ${MPI_C_LIBRARIES})
    list(REMOVE_ITEM only_in_c ${MPI_Fortran_LIBRARIES})
    if(only_in_c STREQUAL MPI_C_LIBRARIES AND NOT MPI_C_VERSION STREQUAL MPI_Fortran_VERSION)
        message(FATAL_ERROR "C has the MPI of ${MPI_C_COMPILER}, and Fortran another, that of "
            "${MPI_Fortran_COMPILER}. In a new build folder, give -DMPI_C_COMPILER and "
            "-DMPI_Fortran_COMPILER of one MPI.")
    endif()
endif()
option(EFP_SHARED "Build efp as shared libraries" ${shared})
set(linkage STATIC)
if(EFP_SHARED)
    set(linkage SHARED)
endif()

find_package(Threads REQUIRED)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/efp)
set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${pc_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# These follow the project's own flags, so that its -Ofast cannot reorder the arithmetic.
set(ieee -O3 -fno-fast-math -fno-unsafe-math-optimizations -ffp-contract=off -fno-math-errno)

function(efp_library name target)
    cmake_parse_arguments(PARSE_ARGV 2 the "" "REQUIRES;LIBRARIES;HEADERS;DESCRIPTION" SOURCES)
    add_library(${target} ${linkage} ${the_SOURCES})
    add_library(efp::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name} C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
        DEFINE_SYMBOL "" SOVERSION 0 INSTALL_RPATH "$ORIGIN")
    target_compile_definitions(${target} PRIVATE EFP_BUILDING_LIBRARY)
    target_include_directories(${target} PUBLIC
        $<BUILD_INTERFACE:${the_HEADERS}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${ieee};-fno-lto>")
    install(TARGETS ${target} EXPORT efp)
    string(REPLACE _ - pc_name ${target})
    configure_file(cmake/efp.pc.in ${pc_name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS kernels/*.c engine/*.c core/*.c)
efp_library(efp efp SOURCES ${sources} HEADERS ${PROJECT_SOURCE_DIR}
    LIBRARIES "-pthread -lm" DESCRIPTION "Exact sums")
target_link_libraries(efp PRIVATE Threads::Threads PUBLIC m)
install(FILES efp.h TYPE INCLUDE)

if(NOT EFP_SHARED AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # An archive can keep its inner names to itself only as one object.
    add_custom_command(TARGET efp POST_BUILD VERBATIM
        COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:efp> -o efp_core.o
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden efp_core.o
        COMMAND ${CMAKE_COMMAND} -E rm $<TARGET_FILE:efp>
        COMMAND ${CMAKE_AR} rcs $<TARGET_FILE:efp> efp_core.o)
endif()

if(has_mpi_C)
    efp_library(mpi efp_mpi SOURCES mpi/efp_mpi.c HEADERS ${PROJECT_SOURCE_DIR}/mpi
        REQUIRES efp DESCRIPTION "Exact sums across MPI ranks, for use with mpicc")
    target_link_libraries(efp_mpi PUBLIC efp MPI::MPI_C)
    # Once installed, the two headers lie side by side.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mpi/efp_mpi.h)
    file(READ mpi/efp_mpi.h header)
    string(REPLACE "../efp.h" "efp.h" header "${header}")
    file(WRITE ${PROJECT_BINARY_DIR}/installed/efp_mpi.h "${header}")
    install(FILES ${PROJECT_BINARY_DIR}/installed/efp_mpi.h TYPE INCLUDE)
endif()

if(has_mpi_C AND has_mpi_Fortran)
    set(modules ${PROJECT_BINARY_DIR}/modules)
    # Apart, so that it does not get the flags that MPI has for Fortran.
    add_library(efp_fortran_c OBJECT mpi/efp_fortran.c)
    set_target_properties(efp_fortran_c PROPERTIES
        C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_compile_options(efp_fortran_c PRIVATE ${ieee})
    target_link_libraries(efp_fortran_c PRIVATE efp_mpi)
    efp_library(fortran efp_fortran SOURCES mpi/efp.f90 $<TARGET_OBJECTS:efp_fortran_c>
        HEADERS ${modules} REQUIRES efp-mpi DESCRIPTION "Exact sums in Fortran, for use with mpifort")
    set_target_properties(efp_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
    target_link_libraries(efp_fortran PUBLIC MPI::MPI_Fortran PRIVATE efp_mpi)
    # The flag puts reduction(+:total) in the module, which needs no OpenMP library for that.
    find_package(OpenMP QUIET COMPONENTS Fortran)
    if(OpenMP_Fortran_FOUND)
        try_compile(EFP_HAS_REDUCTION ${PROJECT_BINARY_DIR}/reduction
            ${PROJECT_SOURCE_DIR}/cmake/reduction.f90 LINK_LIBRARIES OpenMP::OpenMP_Fortran)
    endif()
    set(openmp "")
    if(EFP_HAS_REDUCTION)
        separate_arguments(openmp NATIVE_COMMAND "${OpenMP_Fortran_FLAGS}")
    elseif(OpenMP_Fortran_FLAGS MATCHES "^-fopenmp")
        set(openmp -fno-openmp) # since the project's own flags may have switched it on
    endif()
    target_compile_options(efp_fortran PRIVATE "$<$<COMPILE_LANGUAGE:Fortran>:${openmp}>")
    # Unoptimised, the module's few lines would cost several times the addition of a scalar.
    target_compile_options(efp_fortran PRIVATE $<$<COMPILE_LANGUAGE:Fortran>:-O2>)
    install(FILES ${modules}/efp.mod TYPE INCLUDE)
endif()

install(EXPORT efp NAMESPACE efp:: FILE efpTargets.cmake DESTINATION ${package_folder})
configure_file(cmake/efpConfig.cmake.in efpConfig.cmake @ONLY)
write_basic_package_version_file(efpConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/efpConfig.cmake ${PROJECT_BINARY_DIR}/efpConfigVersion.cmake
    DESTINATION ${package_folder})
