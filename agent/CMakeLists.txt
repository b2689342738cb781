# One static library for each folder. Stages link the model and never each other.
function(hotkeyd_stage name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(hotkeyd_${name} STATIC ${sources})
  target_include_directories(hotkeyd_${name} PUBLIC ${PROJECT_SOURCE_DIR}/agent
                                                    ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(hotkeyd_${name} PUBLIC ${ARGN})
endfunction()

find_package(fmt REQUIRED)

add_subdirectory(model)
add_subdirectory(config)
add_subdirectory(output)
