cmake_minimum_required(VERSION 3.25)
project(assay VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
option(ASSAY_WERROR "Treat warnings as errors" ON)
option(ASSAY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ASSAY_FUZZ "Build each tests/FOLDER/fuzz_NAME.c with libFuzzer; needs clang" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${ASSAY_WERROR}>:-Werror> -ffunction-sections)
# Each shared library that the command loads costs start-up time.
add_link_options(LINKER:--gc-sections,--as-needed)
if(ASSAY_SANITIZE OR ASSAY_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      $<$<BOOL:${ASSAY_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()
add_compile_definitions(_GNU_SOURCE ASSAY_VERSION="${PROJECT_VERSION}")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET glib-2.0 libelf libdw zlib jansson capstone)
find_library(ZYDIS Zydis REQUIRED)
find_library(IBERTY iberty REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|emulate|scan/replay|bench/launch|bench/syntax|inspect/module)/")
add_library(libassay STATIC ${library_sources})
set_target_properties(libassay PROPERTIES OUTPUT_NAME assay)
target_include_directories(libassay PUBLIC include src)
target_link_libraries(libassay PUBLIC PkgConfig::DEPS ${ZYDIS} ${IBERTY} Threads::Threads m)

# The declarations and rules in data/ are built into the library, as the bytes of arrays.
function(embed name pattern)
  file(GLOB paths CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  foreach(path ${paths})
    file(READ ${path} digits HEX)
    string(APPEND all_digits ${digits})
  endforeach()
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${all_digits})
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "${bytes}\n")
endfunction()
foreach(folder c unix linux apple windows)
  embed(library_${folder} data/${folder}/*.h)
endforeach()
embed(rules_text data/rules/*.yml)
target_include_directories(libassay PRIVATE ${CMAKE_BINARY_DIR}/generated)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(assay ${command_sources})
target_link_libraries(assay PRIVATE libassay)

# The emulator is a program of its own, so that the command does not load Unicorn.
set(emulator_definitions ASSAY_EMULATOR="${CMAKE_BINARY_DIR}/assay-emulator"
                         ASSAY_SANITIZED=$<BOOL:${ASSAY_SANITIZE}>)
set_property(SOURCE src/verify/process.c src/emulate/main.c
             PROPERTY COMPILE_DEFINITIONS ${emulator_definitions})
set_property(SOURCE src/scan/confirm.c
             PROPERTY COMPILE_DEFINITIONS ASSAY_REPLAY="${CMAKE_BINARY_DIR}/assay-replay")
pkg_check_modules(UNICORN QUIET IMPORTED_TARGET unicorn)
if(UNICORN_FOUND AND NOT ASSAY_FUZZ)
  file(GLOB emulator_sources CONFIGURE_DEPENDS src/emulate/*.c)
  add_executable(assay-emulator ${emulator_sources})
  target_link_libraries(assay-emulator PRIVATE libassay PkgConfig::UNICORN)
  file(GLOB replay_sources CONFIGURE_DEPENDS src/scan/replay/*.c)
  add_executable(assay-replay ${replay_sources})
  target_link_libraries(assay-replay PRIVATE libassay PkgConfig::UNICORN)
  add_dependencies(assay assay-emulator assay-replay)
endif()

# libcurl is loaded only when needed.
pkg_check_modules(CURL REQUIRED libcurl)
target_include_directories(libassay SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})

# Triage's heavy libraries are in a module, loaded only when needed.
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_library(FUZZY fuzzy REQUIRED)
target_link_libraries(libassay PUBLIC PkgConfig::YAML)
pkg_check_modules(TRIAGE REQUIRED IMPORTED_TARGET libcrypto yara sqlite3)
file(GLOB triage_sources CONFIGURE_DEPENDS src/inspect/module/*.c)
add_library(assay-triage MODULE ${triage_sources})
set_target_properties(assay-triage PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(assay-triage PRIVATE src)
target_link_libraries(assay-triage PRIVATE PkgConfig::DEPS PkgConfig::TRIAGE ${FUZZY})
set_property(SOURCE src/inspect/inspector.c
             PROPERTY COMPILE_DEFINITIONS ASSAY_MODULE="${CMAKE_BINARY_DIR}/libassay-triage.so")
add_dependencies(assay assay-triage)

# What `assay bench` finds beside the command. libclang is in a module, loaded only when needed.
add_executable(assay-launch src/bench/launch/main.c)
add_dependencies(assay assay-launch)
# It starts once for each command that a benchmark runs, so it skips the loader where it can.
include(CheckLinkerFlag)
check_linker_flag(C -static HAS_STATIC_LIBC)
if(HAS_STATIC_LIBC AND NOT ASSAY_SANITIZE AND NOT ASSAY_FUZZ)
  target_link_options(assay-launch PRIVATE -static)
endif()
file(GLOB llvm_homes /usr/lib/llvm-*)
find_path(LIBCLANG_INCLUDE clang-c/Index.h HINTS ${llvm_homes} PATH_SUFFIXES include)
find_library(LIBCLANG clang HINTS ${LIBCLANG_INCLUDE}/../lib)
if(LIBCLANG_INCLUDE AND LIBCLANG)
  file(GLOB syntax_sources CONFIGURE_DEPENDS src/bench/syntax/*.c)
  add_library(assay-syntax MODULE ${syntax_sources})
  target_include_directories(assay-syntax PRIVATE src)
  target_include_directories(assay-syntax SYSTEM PRIVATE ${LIBCLANG_INCLUDE})
  target_link_libraries(assay-syntax PRIVATE PkgConfig::DEPS ${LIBCLANG})
  add_dependencies(assay assay-syntax)
  # --types loads it too.
  file(REAL_PATH ${LIBCLANG} libclang_file)
  set_source_files_properties(src/program/known/header.c PROPERTIES
    COMPILE_DEFINITIONS ASSAY_LIBCLANG="${libclang_file}" INCLUDE_DIRECTORIES ${LIBCLANG_INCLUDE})
endif()
file(GLOB bench_support CONFIGURE_DEPENDS bench/support/*.[ch] bench/peers/*.py bench/peers/*.java)
foreach(path ${bench_support})
  cmake_path(GET path FILENAME name)
  configure_file(${path} bench-support/${name} COPYONLY)
endforeach()

# Everything above: what running needs.
get_directory_property(targets BUILDSYSTEM_TARGETS)
add_custom_target(programs)
add_dependencies(programs ${targets})

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
