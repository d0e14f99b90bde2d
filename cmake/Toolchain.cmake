set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A unity build compiles each component as one file, which reads the library headers only once.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Contraction would make the reference's rounding depend on the machine that built it.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers
                    -Wno-missing-designated-field-initializers -ffp-contract=off)
add_link_options(-fuse-ld=lld)

if(TIRADE_LIBFUZZER)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
