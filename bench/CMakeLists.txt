# Each file here is one program, bench_<file>; the target `benchmarks` builds them all.
add_custom_target(benchmarks)
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${program})
  target_link_libraries(bench_${name} PRIVATE tirade_fuzz)
  add_dependencies(benchmarks bench_${name})
endforeach()
