# The examples and the C++ tests, for ctest on any platform. It takes the examples' options.
cmake_minimum_required(VERSION 3.21)
project(combat_tokens_tests LANGUAGES C CXX)
enable_testing()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# In one folder, where the examples put the DLL.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(MSVC)
  add_compile_options(/W4)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
endif()

if(NOT COMBAT_TOKENS_SOURCE)
  find_package(combat_tokens REQUIRED)
endif()
add_subdirectory(../../examples examples)

set(header "${PROJECT_SOURCE_DIR}/../../include/combat_tokens.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX MATCHALL "\nct_code ct_[a-z_]+" functions "${declarations}")
string(REGEX REPLACE "ct_code ([a-z_]+);?" "CHECK(\\1)" functions "${functions}")
file(CONFIGURE OUTPUT each_function.inc CONTENT "${functions}\n")

add_executable(nulls nulls.cpp)
target_include_directories(nulls PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(nulls PRIVATE combat_tokens::combat_tokens)

add_executable(wrapper wrapper.cpp)
target_compile_options(wrapper PRIVATE "$<IF:$<BOOL:${MSVC}>,/GR-,-fno-exceptions;-fno-rtti>")
target_link_libraries(wrapper PRIVATE combat_tokens::combat_tokens)

foreach(program first_come battle nulls wrapper)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
