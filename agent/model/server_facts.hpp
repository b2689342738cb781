#pragma once

#include <cstdint>
#include <string>

// What discovery finds out about a server for capture.
namespace hotkeyd {

struct Ports {
  std::uint16_t client = 0;  // 0 for none
  std::uint16_t cluster_bus = 0;
};

struct TlsLibrary {
  std::string path;  // reaches the very file that is mapped; empty if there is none
  bool under_seccomp = false;
};

}  // namespace hotkeyd
