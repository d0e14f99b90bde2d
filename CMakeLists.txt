cmake_minimum_required(VERSION 3.25)
project(Tirade VERSION 0.1.0 LANGUAGES C CXX)

option(TIRADE_TESTS "Build the tests" ON)
option(TIRADE_LIBFUZZER "Build the libFuzzer targets, with ASan and UBSan" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Component.cmake)

# A component may include only those that it names here; a test checks the includes against this.
tirade_component(ir compiler/ir LIBRARIES fmt::fmt)
tirade_component(script compiler/script USES ir)
tirade_component(arith compiler/arith USES ir)
tirade_component(schedule compiler/schedule USES ir arith)
tirade_component(passes compiler/passes USES ir arith schedule)
tirade_component(runtime compiler/runtime USES ir LIBRARIES TBB::tbb)
tirade_component(codegen compiler/codegen USES ir arith schedule passes runtime LIBRARIES tirade_llvm)
tirade_component(corpus corpus USES ir script LIBRARIES tomlplusplus::tomlplusplus PkgConfig::zip)
tirade_component(reference oracles/reference USES ir)
tirade_component(oracles oracles
  USES ir script arith schedule passes runtime codegen corpus reference
  LIBRARIES nlohmann_json::nlohmann_json PkgConfig::re2)
tirade_component(minimizer minimizer USES ir corpus reference)
tirade_component(reports reports USES ir script corpus reference oracles LIBRARIES SQLiteCpp)
tirade_component(fuzz fuzz USES ir script arith schedule passes corpus reference oracles minimizer reports)
tirade_component(cli cli
  USES ir script arith schedule passes runtime codegen corpus reference oracles minimizer reports fuzz
  LIBRARIES CLI11::CLI11)

add_subdirectory(bench)

include(cmake/WorkerSources.cmake)
target_compile_definitions(tirade_oracles PRIVATE TIRADE_VERSION="${PROJECT_VERSION}")

add_executable(tirade cli/main.cpp)
# Compiling is mostly small allocations; mimalloc makes a builtin campaign a tenth faster.
target_link_libraries(tirade PRIVATE tirade_cli mimalloc)
target_compile_definitions(tirade PRIVATE TIRADE_VERSION="${PROJECT_VERSION}")

if(TIRADE_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
add_subdirectory(fuzz/libfuzzer)
