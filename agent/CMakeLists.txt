# One static library for each folder. Stages share base, names and model, and never link each other.
function(hotkeyd_stage name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(hotkeyd_${name} STATIC ${sources})
  target_include_directories(hotkeyd_${name} PUBLIC ${PROJECT_SOURCE_DIR}/agent
                                                    ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(hotkeyd_${name} PUBLIC ${ARGN})
endfunction()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

foreach(folder base names model config discovery kernel decode sampling window detect output app)
  add_subdirectory(${folder})
endforeach()
