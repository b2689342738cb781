#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hotkeyd {

struct Listener {
  std::string address;     // numeric, or a Unix socket's path
  std::uint16_t port = 0;  // 0 for a Unix socket
  int descriptor = 0;
  std::uint64_t inode = 0;

  bool operator==(const Listener&) const = default;
};

struct Sockets {
  // Where clients connect: TCP before Unix, each in the order the server opened them.
  std::vector<Listener> listeners;
  std::vector<std::uint64_t> unix_connections;  // inodes
  std::uint16_t cluster_bus = 0;
  bool io_uring = false;
};

// Empty if the process is gone, or its descriptors may not be read.
Sockets sockets_of(int pid);
// Spares the kernel a walk through its table of TCP connections.
std::vector<std::uint64_t> unix_connections_of(int pid);

// Far cheaper than listing them all again.
bool still_listens(int pid, const Listener& listener);

}  // namespace hotkeyd
