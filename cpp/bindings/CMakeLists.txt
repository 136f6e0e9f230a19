find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_cpu NO_EXTRAS cpu.cpp)
install(TARGETS _cpu DESTINATION .)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
foreach(level IN LISTS COVEY_LEVELS)
    pybind11_add_module(_core_${level} NO_EXTRAS ${sources})
    covey_use_level(_core_${level} ${level})
    target_compile_definitions(_core_${level} PRIVATE COVEY_MODULE=_core_${level})
    install(TARGETS _core_${level} DESTINATION .)
endforeach()
