# Builds the C library with cargo, and gives one target to link: combat_tokens::combat_tokens. See docs/c-building.md.
cmake_minimum_required(VERSION 3.21)
project(combat_tokens VERSION 0.2.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(COMBAT_TOKENS_SHARED "Build the shared library in place of the static one" ${BUILD_SHARED_LIBS})
option(COMBAT_TOKENS_ENCOUNTER "Add the loader of encounters from TOML or JSON, which allocates" OFF)
option(COMBAT_TOKENS_INSTALL "Install the library, its headers and its package" ${PROJECT_IS_TOP_LEVEL})
set(COMBAT_TOKENS_RUST_TARGET "" CACHE STRING "Rust's name for the platform, if it is not Rust's default")
set(COMBAT_TOKENS_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(COMBAT_TOKENS_CARGO cargo REQUIRED)
include(ffi/rust_target.cmake)

# Rust's own archive also holds its versions of sqrt, fmod and more, which would replace the game's. The optimised object
# defines only ct_*, so both libraries are made from that alone, by the game's own toolchain.
set(emitted "${COMBAT_TOKENS_CARGO_DIR}/${rust_target}/c/combat_tokens${CMAKE_C_OUTPUT_EXTENSION}")
set(object "${PROJECT_BINARY_DIR}/combat_tokens${CMAKE_C_OUTPUT_EXTENSION}")

# It runs on every build, since cargo knows best what is out of date. The library is optimised in every configuration.
add_custom_target(combat_tokens_cargo
  COMMAND "${COMBAT_TOKENS_CARGO}" rustc --locked --package combat-tokens-ffi --profile c --target "${rust_target}"
          --target-dir "${COMBAT_TOKENS_CARGO_DIR}" --crate-type staticlib
          "--features=$<$<BOOL:${COMBAT_TOKENS_ENCOUNTER}>:encounter>"
          -- --cfg static_library "--emit=obj=${emitted}"
  # A copy, since cargo would not notice if a clean removed its own.
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${emitted}" "${object}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${object}"
  USES_TERMINAL VERBATIM)

if(COMBAT_TOKENS_SHARED)
  add_library(combat_tokens SHARED)
  set_target_properties(combat_tokens PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
  if(WIN32)
    set_target_properties(combat_tokens PROPERTIES PREFIX "") # MinGW would put `lib` in front
  endif()
else()
  add_library(combat_tokens STATIC)
endif()
add_library(combat_tokens::combat_tokens ALIAS combat_tokens)
add_dependencies(combat_tokens combat_tokens_cargo)
target_sources(combat_tokens PRIVATE ffi/library.c "${object}")
if(COMBAT_TOKENS_ENCOUNTER)
  target_sources(combat_tokens PRIVATE ffi/encounter/personality.c)
endif()
target_include_directories(combat_tokens PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ffi/include>")
set_target_properties(combat_tokens PROPERTIES OUTPUT_NAME combat_tokens_ffi DEBUG_POSTFIX "")

if(COMBAT_TOKENS_INSTALL)
  set(package "${CMAKE_INSTALL_LIBDIR}/cmake/combat_tokens")
  write_basic_package_version_file(combat_tokens-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(DIRECTORY ffi/include/ TYPE INCLUDE)
  install(FILES "${PROJECT_BINARY_DIR}/combat_tokens-config-version.cmake" DESTINATION "${package}")
  install(TARGETS combat_tokens EXPORT combat_tokens INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT combat_tokens NAMESPACE combat_tokens:: FILE combat_tokens-config.cmake DESTINATION "${package}")
endif()
