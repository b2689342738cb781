#pragma once

#include <ctime>
#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "discovery/sockets.hpp"
#include "model/server_facts.hpp"

namespace hotkeyd {

// A running Redis, Valkey, KeyDB or Dragonfly.
class ServerProcess {
 public:
  // Empty if `pid` is not a server, or not yet.
  static std::optional<ServerProcess> recognise(int pid, ListenerTables& tables);
  // Waits a moment for a server that is just starting. Throws Failure if `pid` is not a server.
  static ServerProcess open(int pid);

  [[nodiscard]] int pid() const { return pid_; }
  [[nodiscard]] const std::string& program() const { return program_; }
  // Where its clients connect. Never empty.
  [[nodiscard]] const std::vector<Listener>& listeners() const { return sockets_.listeners; }
  [[nodiscard]] Ports ports() const { return {listeners().front().port, sockets_.cluster_bus}; }
  [[nodiscard]] bool is_cluster_node() const { return sockets_.cluster; }
  [[nodiscard]] bool uses_io_uring() const { return sockets_.io_uring; }
  [[nodiscard]] TlsLibrary tls_library() const;

  [[nodiscard]] bool has_exited() const;
  // Both return whether its listeners have changed. The first is cheap, but notices only when one
  // has closed.
  bool refresh_listeners();
  bool relist_listeners();
  // Its CPU time since the last call.
  double take_cpu_seconds();

 private:
  ServerProcess(int pid, Descriptor handle, Sockets sockets);

  int pid_;
  Descriptor handle_;  // a pidfd, which a reused process id cannot fool
  std::string program_;
  Sockets sockets_;
  clockid_t cpu_clock_{};
  double cpu_seconds_ = 0;
};

// The hooks know processes by their ids on the host. Throws Failure if this process cannot.
void require_host_pid_namespace();

}  // namespace hotkeyd
