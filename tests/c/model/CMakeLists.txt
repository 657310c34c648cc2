# A model's library that holds efp as a subdirectory, and exports itself.
cmake_minimum_required(VERSION 3.18)
project(model LANGUAGES C Fortran)

find_package(MPI REQUIRED)
add_subdirectory(${EFP_DIR} efp)

add_library(model STATIC model.f90)
target_link_libraries(model PUBLIC efp::fortran)
install(TARGETS model EXPORT model)
install(EXPORT model NAMESPACE model:: FILE modelTargets.cmake DESTINATION lib/cmake/model)
file(WRITE ${PROJECT_BINARY_DIR}/modelConfig.cmake [[
include(CMakeFindDependencyMacro)
find_dependency(efp)
include(${CMAKE_CURRENT_LIST_DIR}/modelTargets.cmake)
]])
install(FILES ${PROJECT_BINARY_DIR}/modelConfig.cmake DESTINATION lib/cmake/model)
