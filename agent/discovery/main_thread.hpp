#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/io_counts.hpp"

namespace hotkeyd {

// The thread that runs a server's commands, as /proc shows it.
class MainThread {
 public:
  explicit MainThread(int pid);

  // Its CPU time since the last call, to a hundredth of a second.
  double take_cpu_seconds();

  // Whether it has neither read anything since the last call, nor is waiting for clients now. A
  // server's event loop reads at least once a second, if only its own memory use. One that is in a
  // long command, in SAVE or stopped does not.
  bool is_stuck();

  // Its own and those of the I/O threads. The process's own account would not do: when a child that
  // has saved the data exits, all that it wrote is added there.
  [[nodiscard]] IoCounts io_counts() const;

 private:
  [[nodiscard]] std::string read(const char* file) const;

  int pid_;
  std::vector<int> network_threads_;
  double cpu_seconds_ = 0;
  double reads_ = 0;
};

}  // namespace hotkeyd
