# `avx512` says whether the target may use those instructions.
function(covey_warn target avx512)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic)
    # GCC 12 warns about its own AVX-512 intrinsics, which leave a variable unset on purpose.
    if(avx512 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
        target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
    endif()
endfunction()
