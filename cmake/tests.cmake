find_package(GTest REQUIRED)
include(GoogleTest)

# One program for each folder with tests: estimators/samplers gives estimators_samplers_test.
foreach(source IN LISTS varbench_test_sources)
  cmake_path(GET source PARENT_PATH folder)
  string(REPLACE / _ target ${folder}_test)
  if(NOT TARGET ${target})
    add_executable(${target})
    varbench_own_target(${target})
    # Tests spend their time in the library, and compile much faster this way.
    target_compile_options(${target} PRIVATE -O0)
    target_link_libraries(${target} PRIVATE varbench GTest::gmock GTest::gtest_main)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    gtest_discover_tests(${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST)
  endif()
  target_sources(${target} PRIVATE ${source})
endforeach()
