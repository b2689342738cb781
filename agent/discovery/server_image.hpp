#pragma once

#include <string>

#include "hotkeyd/cpu.h"

namespace hotkeyd {

// What the tick hook needs to know of a server's program, at the addresses where it is loaded.
struct ServerImage {
  hk_image image{};
  std::string obstacle;  // why its commands cannot be read; empty if they may
};

// Reads the very file that is running, also in a container or after an upgrade has replaced it.
ServerImage read_server_image(int pid);

// A module can load them at any time. Returns whether there are any.
bool find_tls_code(int pid, hk_image& image);

}  // namespace hotkeyd
