# Eigen picks its instructions at compile time, so each level is a binary of its own.
# cpp/bindings/cpu.cpp probes for exactly these features.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(COVEY_LEVELS "baseline;avx2;avx512" CACHE STRING "Instruction levels to build")
else()
    set(COVEY_LEVELS "baseline" CACHE STRING "Instruction levels to build")
endif()
set(COVEY_FLAGS_baseline "")
set(COVEY_FLAGS_avx2 -mavx2 -mfma -mbmi -mbmi2)
set(COVEY_FLAGS_avx512 ${COVEY_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)

function(covey_use_level target level)
    target_link_libraries(${target} PRIVATE covey::covey)
    # Without errno a square root is one vector instruction; no result changes.
    target_compile_options(${target} PRIVATE ${COVEY_FLAGS_${level}} -fno-math-errno)
endfunction()
