# The system's Eigen if there is one, else the copy in Python's cmeel-eigen package.
if(NOT TARGET Eigen3::Eigen)
    find_package(Eigen3 QUIET NO_MODULE)
endif()
if(NOT TARGET Eigen3::Eigen)
    find_package(Python QUIET COMPONENTS Interpreter)
    if(Python_FOUND)
        execute_process(
            COMMAND "${Python_EXECUTABLE}" -c
                    "import sys; print(*(p + '/cmeel.prefix' for p in sys.path), sep=';', end='')"
            OUTPUT_VARIABLE covey_cmeel_prefixes)
    endif()
    find_package(Eigen3 REQUIRED NO_MODULE PATHS ${covey_cmeel_prefixes})
endif()
