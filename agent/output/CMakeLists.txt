# Every way of telling. All of them take their words and their JSON from report.
foreach(folder report metrics page http live log feed history)
  add_subdirectory(${folder})
endforeach()
