include(CheckCXXCompilerFlag)

add_executable(covey-bench main.cpp)
target_link_libraries(covey-bench PRIVATE covey::covey)
target_compile_options(covey-bench PRIVATE -fno-math-errno -Wall -Wextra -Wpedantic)
check_cxx_compiler_flag(-march=native COVEY_BENCH_NATIVE)
if(COVEY_BENCH_NATIVE)
    target_compile_options(covey-bench PRIVATE -march=native)
endif()
