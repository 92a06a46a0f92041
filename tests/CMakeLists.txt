# Each tests/FOLDER/test_NAME.c is one cmocka program, linked with its folder's other C files.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB programs CONFIGURE_DEPENDS */test_*.c)
foreach(program ${programs})
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET program STEM name)
  file(GLOB support CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER support EXCLUDE REGEX "/(test|fuzz)_[^/]*$")
  add_executable(${name} ${program} ${support})
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                                             BUILD_DIR="${CMAKE_BINARY_DIR}")
  target_link_libraries(${name} PRIVATE libassay PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
