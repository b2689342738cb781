cmake_minimum_required(VERSION 3.20)
project(hotkeyd VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

option(HOTKEYD_TESTS "Also build the tests and benchmarks" OFF)

find_package(PkgConfig REQUIRED)

add_subdirectory(bpf)
add_subdirectory(agent)
# Built only by name, and without GoogleTest: the benchmarks, the demo and what they use.
add_subdirectory(tests/simulation EXCLUDE_FROM_ALL)
add_subdirectory(tests/bench EXCLUDE_FROM_ALL)
add_subdirectory(tests/demo EXCLUDE_FROM_ALL)
if(HOTKEYD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
