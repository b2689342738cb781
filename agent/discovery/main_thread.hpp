#pragma once

#include <cstdint>
#include <string>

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

 private:
  [[nodiscard]] std::string read(const char* file) const;

  int pid_;
  double cpu_seconds_ = 0;
  std::string reads_;
};

}  // namespace hotkeyd
