find_package(GTest REQUIRED)

# One program for each folder, linked with the libraries given.
function(hotkeyd_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_compile_options(${folder}_tests PRIVATE -O0)
  target_include_directories(${folder}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()
hotkeyd_unit_tests(model hotkeyd_model)
hotkeyd_unit_tests(config hotkeyd_config)
hotkeyd_unit_tests(output hotkeyd_output)
