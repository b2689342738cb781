#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace hotkeyd::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Passes on a system call's result, or throws if it is negative.
template <typename Result>
Result checked(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

// Threads and processes started afterwards inherit the core.
void pin_to(int core);

// A file in memory that collects a child's output. Unlike a pipe, it never makes the child wait.
class Output {
 public:
  Output();
  Output(const Output&) = delete;
  ~Output();

  int descriptor() const { return descriptor_; }
  std::string text() const;

 private:
  int descriptor_;
};

struct Launch {
  std::vector<std::string> command;
  std::optional<int> core;
  const Output* output = nullptr;  // null: shared with this process
  const Output* errors = nullptr;
};

// A child that ends with this object, or with this process however that ends.
class Process {
 public:
  explicit Process(Launch launch);
  Process(const Process&) = delete;
  ~Process() { stop(); }

  pid_t pid() const { return pid_; }
  bool running();
  // Asks the child to end and waits for it. True if it exited with status 0.
  bool stop();

  // Exact while the child sleeps; up to one scheduler tick behind while it runs.
  Seconds cpu_time() const;
  double peak_resident_mebibytes() const;

 private:
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace hotkeyd::bench
