cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(covey 0.1 REQUIRED)
add_executable(consumer main.cpp tables.cpp)
target_link_libraries(consumer PRIVATE covey::covey)
