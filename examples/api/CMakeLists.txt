cmake_minimum_required(VERSION 3.25)
project(list_findings C)

find_package(htscan 0.1 REQUIRED)
add_executable(list_findings list_findings.c)
target_link_libraries(list_findings PRIVATE htscan::htscan)
