#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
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
  std::uint16_t cluster_bus = 0;
  bool cluster = false;
  bool io_uring = false;
};

// The listeners of each network namespace, read when first asked for. That makes the kernel walk
// all its TCP connections, so one of these serves a whole pass over the servers.
class ListenerTables {
 public:
  using Table = std::unordered_map<std::uint64_t, Listener>;  // by inode
  const Table& seen_by(int pid);

 private:
  std::map<std::string, Table> tables_;
};

// These are empty if the process is gone, or its descriptors may not be read.
Sockets sockets_of(int pid, ListenerTables& tables);
std::set<std::uint64_t> socket_inodes_of(int pid);
// The inodes of its Unix sockets.
std::vector<std::uint64_t> unix_connections_of(int pid);

// Far cheaper than listing them all again.
bool still_listens(int pid, const Listener& listener);

}  // namespace hotkeyd
