# One build serves Debian and RHEL, so libraries that RHEL's base system lacks, or has in an older
# form that symbol versions would not reveal, are linked from their static archives.

# Makes the plain library name, as given to target_link_libraries, stand for its archive.
function(hotkeyd_archive name)
  find_library(${name}_ARCHIVE lib${name}.a REQUIRED)
  add_library(${name} STATIC IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_ARCHIVE}
                                           INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

hotkeyd_archive(boost_url)
hotkeyd_archive(bpf elf z)
hotkeyd_archive(cap)
hotkeyd_archive(hiredis)
hotkeyd_archive(tinfo)
hotkeyd_archive(ncursesw tinfo)

# Debian ships Abseil's archives, but its CMake package describes only the shared libraries.
find_package(absl REQUIRED)
get_directory_property(abseil_targets IMPORTED_TARGETS)
list(FILTER abseil_targets INCLUDE REGEX "^absl::")
foreach(target IN LISTS abseil_targets)
  get_target_property(shared ${target} IMPORTED_LOCATION_NONE)
  if(shared)
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive ${shared})
    set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_NONE ${archive})
  endif()
endforeach()
