cmake_minimum_required(VERSION 3.25)
project(htscan VERSION 0.1.0 DESCRIPTION "Hardware-Trojan detector for RTL and netlists" LANGUAGES C)

option(HTSCAN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HTSCAN_FUZZ "Build the fuzzers, with Clang and sanitizers" OFF)
option(HTSCAN_STATIC_PROGRAM "Link all but the C library into the program, so that it starts sooner" ON)
option(HTSCAN_WERROR "Treat warnings as errors" ON)
option(HTSCAN_TESTS "Define the unit tests, which need cmocka" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
# Without contraction, a score is the same on processors with and without fused multiply-add.
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${HTSCAN_WERROR}>:-Werror> -fopenmp
                    -fno-math-errno -ffp-contract=off -fstack-protector-strong -ffunction-sections)
add_link_options(LINKER:--gc-sections)
include_directories(src include)
if(HTSCAN_FUZZ)
  set(HTSCAN_SANITIZE ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(HTSCAN_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
  set(HTSCAN_STATIC_PROGRAM OFF)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

set(libraries cadical stdc++ jansson utf8proc csv xxhash z)
set(shared_libraries ${libraries} m -fopenmp)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]+$")
file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.c)
if(NOT HTSCAN_SANITIZE)
  file(GLOB numeric_sources src/learn/*.c)
  set_source_files_properties(${numeric_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
endif()

if(HTSCAN_FUZZ) # instrumented loops do not vectorise
  file(GLOB numeric_sources src/learn/*.c)
  set_source_files_properties(${numeric_sources} PROPERTIES COMPILE_OPTIONS -Wno-pass-failed)
endif()

include(cmake/Embed.cmake)
add_library(core STATIC ${library_sources} ${embedded_source})

add_executable(htscan ${program_sources})
if(HTSCAN_STATIC_PROGRAM AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_link_libraries(htscan PRIVATE core -Wl,-Bstatic ${libraries} gomp -Wl,-Bdynamic m -static-libgcc)
else()
  target_link_libraries(htscan PRIVATE core ${shared_libraries})
endif()

add_library(library SHARED src/api/htscan.c)
target_link_libraries(library PRIVATE core ${shared_libraries})
target_link_options(library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(library PROPERTIES OUTPUT_NAME htscan EXPORT_NAME htscan VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR})

include(cmake/Install.cmake)
if(HTSCAN_TESTS)
  include(cmake/Tests.cmake)
endif()
