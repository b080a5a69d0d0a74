# A project of its own: copy this folder anywhere. It needs EnTT.
cmake_minimum_required(VERSION 3.21)
project(combat_tokens_examples LANGUAGES C CXX)

set(COMBAT_TOKENS_SOURCE "" CACHE PATH "A checkout to build, in place of an installed package")
if(COMBAT_TOKENS_SOURCE)
  add_subdirectory("${COMBAT_TOKENS_SOURCE}" combat_tokens)
else()
  find_package(combat_tokens 0.2 REQUIRED)
endif()
find_package(EnTT REQUIRED)
find_package(Threads REQUIRED)

add_executable(first_come first_come.c)
set_target_properties(first_come PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
target_link_libraries(first_come PRIVATE combat_tokens::combat_tokens)

add_executable(battle battle.cpp)
set_target_properties(battle PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(battle PRIVATE combat_tokens::combat_tokens EnTT::EnTT Threads::Threads)

# Windows looks for a DLL beside the program.
get_target_property(kind combat_tokens::combat_tokens TYPE)
if(WIN32 AND kind STREQUAL SHARED_LIBRARY)
  foreach(program first_come battle)
    add_custom_command(TARGET ${program} POST_BUILD VERBATIM
      COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_RUNTIME_DLLS:${program}> $<TARGET_FILE_DIR:${program}>)
  endforeach()
endif()
