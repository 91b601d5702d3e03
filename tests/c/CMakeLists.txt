# The examples and the tests of the interface. `run` copies the examples to beside this file.
cmake_minimum_required(VERSION 3.21)
project(tests LANGUAGES C)
add_subdirectory(examples)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)

add_executable(unit
  unit/rig.c unit/answers.c unit/arguments.c unit/deferral.c unit/misuse.c unit/sizes.c unit/tables.c
  unit/transports.c)
target_link_libraries(unit PRIVATE board)
if(PICOMCP_DEPRECATED)
  target_sources(unit PRIVATE unit/deprecated.c)
  target_compile_options(unit PRIVATE -Wno-deprecated-declarations)
endif()
if(BOARD STREQUAL microbit)
  # It needs more RAM than that has.
  set_target_properties(unit PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
