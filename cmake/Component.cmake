# Makes the library tirade_<name> from the sources under a folder. Left out are the folders of
# components declared earlier, and the entry points of programs.
function(tirade_component name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  get_property(taken GLOBAL PROPERTY tirade_sources)
  list(REMOVE_ITEM sources cli/main.cpp ${taken})
  list(FILTER sources EXCLUDE REGEX "^fuzz/libfuzzer/")
  set_property(GLOBAL APPEND PROPERTY tirade_sources ${sources})
  list(JOIN arg_USES " " uses)
  set_property(GLOBAL APPEND_STRING PROPERTY tirade_layers "${name} ${folder} ${uses}\n")

  add_library(tirade_${name} STATIC ${sources})
  target_include_directories(tirade_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM arg_USES PREPEND tirade_)
  target_link_libraries(tirade_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
endfunction()
