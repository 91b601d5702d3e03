# cmake -B build                                            for this machine, on stdio
# cmake -B build --toolchain boards/microbit.cmake          for QEMU's Cortex-M0; or boards/mps2.cmake
cmake_minimum_required(VERSION 3.21)
project(examples LANGUAGES C)

set(PICOMCP_DIR ".." CACHE STRING "The folder core/c of picomcp")
add_subdirectory("${PICOMCP_DIR}" picomcp)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror)

if(BOARD)
  add_library(board OBJECT boards/cortex_m.c boards/${BOARD}.c)
  target_link_options(board PUBLIC -nostartfiles --specs=nano.specs
    "LINKER:--defsym=ram_size=${BOARD_RAM},-T,${CMAKE_CURRENT_SOURCE_DIR}/boards/cortex_m.ld")
else()
  add_library(board OBJECT boards/host.c)
  target_compile_definitions(board PRIVATE _XOPEN_SOURCE=700)
endif()
target_include_directories(board PUBLIC boards)
target_link_libraries(board PUBLIC picomcp::picomcp)

foreach(example minimal lamp)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE board)
endforeach()

if(NOT BOARD)
  add_executable(sockets sockets.c)
  target_compile_definitions(sockets PRIVATE _XOPEN_SOURCE=700)
  target_link_libraries(sockets PRIVATE picomcp::picomcp)
endif()
