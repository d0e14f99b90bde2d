# Each file here is one program, bench_<file>; the target `benchmarks` builds them all.
add_custom_target(benchmarks)
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${program})
  target_link_libraries(bench_${name} PRIVATE tirade_fuzz)
  add_dependencies(benchmarks bench_${name})
endforeach()

# For bench/coverage. Its own, instrumented objects take the place of those in the libraries.
file(GLOB covered CONFIGURE_DEPENDS ../compiler/arith/*.cpp ../compiler/schedule/*.cpp ../compiler/passes/*.cpp)
target_sources(bench_lower_generated PRIVATE ${covered})
target_compile_options(bench_lower_generated PRIVATE -O0 -fprofile-instr-generate -fcoverage-mapping)
target_link_options(bench_lower_generated PRIVATE -fprofile-instr-generate)
set_target_properties(bench_lower_generated PROPERTIES UNITY_BUILD ON)
