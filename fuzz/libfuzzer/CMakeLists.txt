add_library(tirade_libfuzzer STATIC compiler_subjects.cpp parser_subjects.cpp subjects.cpp)
target_link_libraries(tirade_libfuzzer PUBLIC PkgConfig::zip)

if(NOT TIRADE_LIBFUZZER)
  # An ordinary build compiles all of this too, and a test runs each subject.
  target_sources(tirade_libfuzzer PRIVATE entry.cpp)
  target_compile_definitions(tirade_libfuzzer PRIVATE TIRADE_SUBJECT="passes")
  set_source_files_properties(entry.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(tirade_libfuzzer PUBLIC tirade_fuzz)
  if(TARGET test_libfuzzer)
    target_link_libraries(test_libfuzzer PRIVATE tirade_libfuzzer)
  endif()
  return()
endif()

# The subjects need only these parts of the upper components, and so no LLVM.
file(GLOB_RECURSE generators CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/fuzz/generators/*.cpp)
target_sources(tirade_libfuzzer PRIVATE ${generators} ${PROJECT_SOURCE_DIR}/oracles/blame.cpp
                                        ${PROJECT_SOURCE_DIR}/oracles/expectation.cpp)
target_link_libraries(tirade_libfuzzer PUBLIC tirade_passes tirade_corpus tirade_reference)

foreach(subject simplifier passes schedules scripts npz)
  add_executable(fuzz_${subject} entry.cpp)
  target_compile_definitions(fuzz_${subject} PRIVATE TIRADE_SUBJECT="${subject}")
  target_link_libraries(fuzz_${subject} PRIVATE tirade_libfuzzer)
  target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${subject} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
