# Writes picomcp.h and libpicomcp.a for one target:
#
#   cmake -DTARGET=thumbv6m-none-eabi -DOUT=picomcp -P build.cmake
#
#   TARGET      a Rust target; by default this machine
#   OUT         the folder to write to
#   LEGACY      OFF leaves out the revisions before 2026-07-28
#   DEPRECATED  ON adds Logging, Roots and Sampling
#   CARGO, AR   the programs, if they are not on the path
#   WORK        the folder for Cargo's files; by default CARGO_TARGET_DIR, or else OUT/cargo
cmake_minimum_required(VERSION 3.21)

function(run)
  cmake_parse_arguments(PARSE_ARGV 0 RUN "" "OUTPUT;IN" "")
  execute_process(
    COMMAND ${RUN_UNPARSED_ARGUMENTS} WORKING_DIRECTORY "${RUN_IN}"
    OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE result)
  if(NOT result EQUAL 0)
    list(JOIN RUN_UNPARSED_ARGUMENTS " " command)
    message(FATAL_ERROR "picomcp: this failed (${result}): ${command}")
  endif()
  if(RUN_OUTPUT)
    set(${RUN_OUTPUT} "${output}" PARENT_SCOPE)
  endif()
endfunction()

if(NOT OUT)
  message(FATAL_ERROR "picomcp: name the folder to write to, as in -DOUT=picomcp, before -P")
endif()
get_filename_component(OUT "${OUT}" ABSOLUTE)
if(NOT WORK AND DEFINED ENV{CARGO_TARGET_DIR})
  set(WORK "$ENV{CARGO_TARGET_DIR}")
elseif(NOT WORK)
  set(WORK "${OUT}/cargo")
endif()
get_filename_component(WORK "${WORK}" ABSOLUTE)
set(source "${CMAKE_CURRENT_LIST_DIR}")

find_program(CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "picomcp: cargo was not found. Install Rust 1.95 or later.")
endif()
get_filename_component(tools "${CARGO}" DIRECTORY)
find_program(RUSTC rustc HINTS "${tools}" REQUIRED)
find_program(AR NAMES llvm-ar arm-none-eabi-ar ar)
if(NOT AR)
  message(FATAL_ERROR "picomcp: no archiver was found. Name your toolchain's with -DAR=PATH.")
endif()
run("${RUSTC}" --print sysroot IN "${source}" OUTPUT sysroot)
run("${RUSTC}" --print host-tuple IN "${source}" OUTPUT host)
find_program(OBJCOPY NAMES rust-objcopy llvm-objcopy HINTS "${sysroot}/lib/rustlib/${host}/bin" REQUIRED)
# Rust's objcopy finds its LLVM as it does under rustup.
foreach(variable LD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH)
  string(JOIN ":" paths "${sysroot}/lib" $ENV{${variable}})
  set(ENV{${variable}} "${paths}")
endforeach()

# `if(TARGET)` would ask about a CMake target.
set(triple "${TARGET}")
if(NOT triple)
  set(triple "${host}")
endif()
if(NOT EXISTS "${sysroot}/lib/rustlib/${triple}/lib")
  message(FATAL_ERROR "picomcp: Rust lacks the target ${triple}. Run: rustup target add ${triple}")
endif()

set(features critical-section/restore-state-u32)
if(LEGACY OR NOT DEFINED LEGACY)
  string(APPEND features ",legacy")
endif()
if(DEPRECATED)
  string(APPEND features ",deprecated")
endif()

run("${CARGO}" rustc --quiet --release --lib --crate-type staticlib
  --target "${triple}" --target-dir "${WORK}" --features "${features}"
  --config "profile.release.opt-level='s'" --config "profile.release.lto='fat'"
  --config "profile.release.codegen-units=1" --config "profile.release.panic='abort'"
  -- --cfg picomcp_standalone
  IN "${source}")

# Cargo's archive also has weak copies of memcpy, division and soft float, which would replace the
# application's. Only the one object that link-time optimisation made of the crates is kept.
set(archive "${WORK}/${triple}/release/libpicomcp_c.a")
set(stage "${OUT}/libpicomcp.tmp")
file(REMOVE_RECURSE "${stage}")
file(MAKE_DIRECTORY "${stage}")
run("${AR}" t "${archive}" IN "${stage}" OUTPUT members)
string(REGEX MATCH "picomcp_c-[^\r\n]*" member "${members}")
run("${AR}" x "${archive}" "${member}" IN "${stage}")
# Nothing unwinds through the library, and ARM's tables for that would link the C++ unwinder.
run("${OBJCOPY}" --wildcard "--keep-global-symbol=picomcp_*" "--remove-section=.ARM.exidx*"
  "--remove-section=.ARM.extab*" --remove-section=.llvmbc --remove-section=.llvmcmd --strip-debug
  "${member}" picomcp.o IN "${stage}")
run("${AR}" rcsD libpicomcp.a picomcp.o IN "${stage}")

# What has not changed keeps its date, so that nothing is linked again.
run("${CMAKE_COMMAND}" -E copy_if_different libpicomcp.a "${source}/include/picomcp.h" "${OUT}" IN "${stage}")
file(REMOVE_RECURSE "${stage}")
