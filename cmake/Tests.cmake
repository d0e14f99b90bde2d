find_package(GTest REQUIRED)
include(GoogleTest)

get_property(layers GLOBAL PROPERTY tirade_layers)
file(CONFIGURE OUTPUT layers.txt CONTENT "${layers}")

file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.cpp)
add_library(tirade_test_support STATIC ${support_sources})
target_link_libraries(tirade_test_support PUBLIC tirade_fuzz GTest::gmock GTest::gtest_main)

# Each folder under tests/ is one program, test_<folder>.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} tests/*/*_test.cpp)
list(TRANSFORM test_sources REPLACE "^tests/([^/]+)/.*" "\\1" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS tests/${suite}/*.cpp)
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE tirade_test_support)
  # Optimizing GoogleTest's macros takes far longer than running them.
  target_compile_options(test_${suite} PRIVATE -O0)
  gtest_discover_tests(test_${suite} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endforeach()

target_compile_definitions(tirade_test_support PRIVATE TIRADE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                       TIRADE_BUILD_DIR="${PROJECT_BINARY_DIR}")
