find_program(HOTKEYD_CLANG NAMES clang-19 clang REQUIRED)
find_program(HOTKEYD_BPFTOOL bpftool PATHS /usr/sbin REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(architecture arm64)
else()
  set(architecture x86)
endif()

set(object ${CMAKE_CURRENT_BINARY_DIR}/hotkeyd.bpf.o)
set(skeleton ${CMAKE_CURRENT_BINARY_DIR}/hotkeyd.skel.h)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h ${PROJECT_SOURCE_DIR}/include/*.h)

# -mcpu=v3 is the newest instruction set that Linux 5.10 runs. Linking with bpftool drops the DWARF.
add_custom_command(
  OUTPUT ${skeleton}
  COMMAND ${HOTKEYD_CLANG} -target bpf -mcpu=v3 -O2 -g -Wall -Wextra -fno-strict-aliasing
          -D__TARGET_ARCH_${architecture} -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
          -fdebug-compilation-dir=. -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
          --sysroot=${CMAKE_SYSROOT}/ -I${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/hotkeyd.bpf.c -o ${object}.full
  COMMAND ${HOTKEYD_BPFTOOL} gen object ${object} ${object}.full
  COMMAND ${HOTKEYD_BPFTOOL} gen skeleton ${object} name hotkeyd_bpf > ${skeleton}
  DEPENDS hotkeyd.bpf.c ${headers}
  COMMENT "Building the BPF object and its skeleton"
  VERBATIM)

add_custom_target(hotkeyd_skeleton_header DEPENDS ${skeleton})
add_library(hotkeyd_skeleton INTERFACE)
add_dependencies(hotkeyd_skeleton hotkeyd_skeleton_header)
target_include_directories(hotkeyd_skeleton SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
