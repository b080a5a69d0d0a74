# Sets `rust_target`, and stops if it is not the platform that the C compiler builds for.

function(refuse_target reason)
  message(FATAL_ERROR "combat_tokens: ${reason}. Set COMBAT_TOKENS_RUST_TARGET to Rust's name for the platform, from "
                      "`rustc --print target-list`, and install it with `rustup target add`.")
endfunction()

set(rust_target "${COMBAT_TOKENS_RUST_TARGET}")
if(NOT rust_target)
  if(CMAKE_CROSSCOMPILING)
    refuse_target("CMake is cross-compiling, and Rust would build for this machine")
  endif()
  execute_process(COMMAND "${COMBAT_TOKENS_CARGO}" --version --verbose WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ".*host: ([^\r\n]+).*" "\\1" rust_target "${version}")
endif()

# CMake does not count these as cross-compiling: -m32, -A Win32, -A ARM64, MinGW on Windows, and another Mac's processor.
set(processor "")
if(APPLE)
  set(processor "${CMAKE_OSX_ARCHITECTURES}")
elseif(MSVC)
  string(TOLOWER "${CMAKE_C_COMPILER_ARCHITECTURE_ID}" processor)
endif()
string(REGEX MATCH "^[^-]+" rust_processor "${rust_target}")

if(processor MATCHES ";")
  message(FATAL_ERROR "combat_tokens: build for one of CMAKE_OSX_ARCHITECTURES at a time, and join them with lipo.")
elseif((processor MATCHES "^arm64" AND NOT rust_processor MATCHES "^(aarch64|arm64)")
       OR (processor MATCHES "^(x64|x86_64)" AND NOT rust_processor MATCHES "^x86_64"))
  refuse_target("the compiler builds for ${processor}, and Rust for ${rust_target}")
elseif((CMAKE_SIZEOF_VOID_P EQUAL 4 AND rust_target MATCHES "^(x86_64|aarch64)-" AND NOT rust_target MATCHES "32$")
       OR (CMAKE_SIZEOF_VOID_P EQUAL 8 AND rust_processor MATCHES "^i.86$"))
  refuse_target("the compiler's pointers have ${CMAKE_SIZEOF_VOID_P} bytes, and those of ${rust_target} do not")
elseif((MINGW AND rust_target MATCHES "-msvc$") OR (MSVC AND NOT rust_target MATCHES "-msvc$"))
  refuse_target("${rust_target} is for another compiler than this one")
endif()
