# A project in Fortran alone that uses the installed model, and efp only through that.
cmake_minimum_required(VERSION 3.18)
project(user LANGUAGES Fortran)

find_package(model REQUIRED)
add_executable(user user.f90)
target_link_libraries(user model::model)
