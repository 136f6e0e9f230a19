include("${CMAKE_CURRENT_LIST_DIR}/eigen.cmake")

if(NOT TARGET covey::covey)
    include("${CMAKE_CURRENT_LIST_DIR}/covey-targets.cmake")
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
        target_link_libraries(covey::covey INTERFACE OpenMP::OpenMP_CXX)
    endif()
endif()
