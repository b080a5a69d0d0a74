# Builds the C library with cargo, and gives one target to link: combat_tokens::combat_tokens. See docs/c.md.
cmake_minimum_required(VERSION 3.21)
project(combat_tokens VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(COMBAT_TOKENS_SHARED "Build the shared library in place of the static one" ${BUILD_SHARED_LIBS})
option(COMBAT_TOKENS_INSTALL "Install the library, its header and its package" ${PROJECT_IS_TOP_LEVEL})
set(COMBAT_TOKENS_RUST_TARGET "" CACHE STRING "Rust's name for the platform, when cross-compiling")
set(COMBAT_TOKENS_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(COMBAT_TOKENS_CARGO cargo REQUIRED)

set(cargo "${COMBAT_TOKENS_CARGO}" rustc --locked --package combat-tokens-ffi --profile c
          --target-dir "${COMBAT_TOKENS_CARGO_DIR}")
if(COMBAT_TOKENS_RUST_TARGET)
  list(APPEND cargo --target "${COMBAT_TOKENS_RUST_TARGET}")
endif()
cmake_path(APPEND COMBAT_TOKENS_CARGO_DIR ${COMBAT_TOKENS_RUST_TARGET} c OUTPUT_VARIABLE cargo_output)

if(COMBAT_TOKENS_SHARED)
  set(file "${CMAKE_SHARED_LIBRARY_PREFIX}combat_tokens_ffi${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(built "${cargo_output}/${file}")
  set(linked "${built}")
  set(shipped "${built}")
  list(APPEND cargo --crate-type cdylib -- --cfg shared_library
       "-Clink-arg=${CMAKE_SHARED_LIBRARY_SONAME_C_FLAG}${file}")
else()
  # Rust's own archive also holds its versions of sqrt, fmod and more, which would replace the game's. The optimised
  # object defines only ct_*, so the library is made from that alone.
  set(file "${CMAKE_STATIC_LIBRARY_PREFIX}combat_tokens_ffi${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(object "${cargo_output}/combat_tokens${CMAKE_C_OUTPUT_EXTENSION}")
  set(built "${PROJECT_BINARY_DIR}/combat_tokens${CMAKE_C_OUTPUT_EXTENSION}")
  # A copy, since cargo would not notice if a clean removed its own.
  list(APPEND cargo --crate-type staticlib -- --cfg static_library "--emit=obj=${object}"
       COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${object}" "${built}")
  add_library(combat_tokens_ffi STATIC "${built}")
  set_target_properties(combat_tokens_ffi PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME combat_tokens_ffi DEBUG_POSTFIX "")
  add_dependencies(combat_tokens_ffi combat_tokens_cargo)
  set(linked combat_tokens_ffi)
  set(shipped "$<TARGET_FILE:combat_tokens_ffi>")
endif()

# It runs on every build, since cargo knows best what is out of date. The library is optimised in every configuration.
add_custom_target(combat_tokens_cargo ALL
  COMMAND ${cargo}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${built}"
  USES_TERMINAL VERBATIM)

add_library(combat_tokens INTERFACE)
add_library(combat_tokens::combat_tokens ALIAS combat_tokens)
add_dependencies(combat_tokens combat_tokens_cargo)
target_include_directories(combat_tokens INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ffi/include>")
set(installed "$<INSTALL_PREFIX>")
cmake_path(APPEND installed "${CMAKE_INSTALL_LIBDIR}" "${file}")
target_link_libraries(combat_tokens INTERFACE "$<BUILD_INTERFACE:${linked}>" "$<INSTALL_INTERFACE:${installed}>")

if(COMBAT_TOKENS_INSTALL)
  set(package "${CMAKE_INSTALL_LIBDIR}/cmake/combat_tokens")
  write_basic_package_version_file(combat_tokens-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(FILES "${shipped}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  install(FILES ffi/include/combat_tokens.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(FILES "${PROJECT_BINARY_DIR}/combat_tokens-config-version.cmake" DESTINATION "${package}")
  install(TARGETS combat_tokens EXPORT combat_tokens INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT combat_tokens NAMESPACE combat_tokens:: FILE combat_tokens-config.cmake DESTINATION "${package}")
endif()
