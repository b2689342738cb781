#pragma once

#include <ctime>
#include <string>

#include "discovery/sockets.hpp"
#include "model/descriptor.hpp"

namespace hotkeyd {

// A running Redis, Valkey or KeyDB.
class ServerProcess {
 public:
  // Waits a moment for a server that is just starting. Throws Failure if `pid` is not a server.
  static ServerProcess open(int pid);

  [[nodiscard]] int pid() const { return pid_; }
  [[nodiscard]] const std::string& program() const { return program_; }
  // Where its clients connect.
  [[nodiscard]] const Listener& listener() const { return listener_; }
  [[nodiscard]] bool has_exited() const;
  // Its CPU time since the last call.
  double take_cpu_seconds();

 private:
  ServerProcess(int pid, Descriptor handle, Listener listener);

  int pid_;
  Descriptor handle_;  // a pidfd, which a reused process id cannot fool
  std::string program_;
  Listener listener_;
  clockid_t cpu_clock_{};
  double cpu_seconds_ = 0;
};

// The hooks know processes by their ids on the host. Throws Failure if this process cannot.
void require_host_pid_namespace();

}  // namespace hotkeyd
