# Defines the library picomcp::picomcp. See docs/c.md.
cmake_minimum_required(VERSION 3.21)
project(picomcp LANGUAGES C)

set(PICOMCP_RUST_TARGET "" CACHE STRING "The Rust target, if not the one that matches the C compiler's flags")
option(PICOMCP_LEGACY "Serve the revisions of MCP before 2026-07-28 too" ON)
option(PICOMCP_DEPRECATED "Add Logging, Roots and Sampling, which MCP has deprecated" OFF)

set(triple "${PICOMCP_RUST_TARGET}")
if(NOT triple)
  include(cmake/RustTarget.cmake)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  # Those of add_compile_options that choose a processor. Generator expressions have no value yet.
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-m[^>]*$")
  picomcp_rust_target(triple ${flags} ${options})
endif()
if(NOT triple)
  message(FATAL_ERROR
    "picomcp: the C compiler's flags name no processor that is known here. Put -mcpu and -mfloat-abi in "
    "CMAKE_C_FLAGS, or set PICOMCP_RUST_TARGET to a target such as thumbv7em-none-eabihf.")
endif()
message(STATUS "picomcp: the Rust target is ${triple}")

# It always runs, since only Cargo knows whether there is anything to do.
set(out "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_target(picomcp_cargo
  COMMAND "${CMAKE_COMMAND}" "-DTARGET=${triple}" "-DOUT=${out}" "-DAR=${CMAKE_AR}"
    "-DLEGACY=${PICOMCP_LEGACY}" "-DDEPRECATED=${PICOMCP_DEPRECATED}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/build.cmake"
  BYPRODUCTS "${out}/libpicomcp.a"
  COMMENT "Building picomcp for ${triple}"
  VERBATIM)

add_library(picomcp STATIC IMPORTED GLOBAL)
add_library(picomcp::picomcp ALIAS picomcp)
add_dependencies(picomcp picomcp_cargo)
set_target_properties(picomcp PROPERTIES IMPORTED_LOCATION "${out}/libpicomcp.a")
target_include_directories(picomcp INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
# The library is one object, of which the linker must drop what the program does not use.
target_link_options(picomcp INTERFACE LINKER:--gc-sections LINKER:-z,noexecstack)
if(PICOMCP_DEPRECATED)
  target_compile_definitions(picomcp INTERFACE PICOMCP_DEPRECATED)
  message(WARNING "picomcp: Logging, Roots and Sampling are deprecated (earliest removal 2027-07-28)")
endif()
