#include "discovery/main_thread.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>
#include <vector>

#include "discovery/procfs.hpp"

namespace hotkeyd {
namespace {

// KeyDB's and Dragonfly's first threads only wait for their workers, hence the futex.
constexpr std::array kWaitingCalls{
#ifdef SYS_epoll_wait
    SYS_epoll_wait,
#endif
    SYS_epoll_pwait, SYS_epoll_pwait2, SYS_io_uring_enter, SYS_futex};

IoCounts io_of(int pid, int thread) {
  IoCounts counts;
  std::string name;
  std::istringstream(procfs::read(pid, fmt::format("task/{}/io", thread))) >> name >>
      counts.bytes_in >> name >> counts.bytes_out >> name >> counts.reads;
  return counts;
}

}  // namespace

MainThread::MainThread(int pid) : pid_(pid), network_threads_{pid} {
  take_cpu_seconds();
  for (const int thread : procfs::numbered_entries(procfs::path(pid, "task")))
    if (procfs::read(pid, fmt::format("task/{}/comm", thread)).starts_with("io_thd"))
      network_threads_.push_back(thread);
}

IoCounts MainThread::io_counts() const {
  IoCounts counts;
  for (const int thread : network_threads_) counts.add(io_of(pid_, thread));
  return counts;
}

std::string MainThread::read(const char* file) const {
  return procfs::read(pid_, fmt::format("task/{}/{}", pid_, file));
}

double MainThread::take_cpu_seconds() {
  constexpr std::size_t kUserTime = 12;  // counted from the end of the name; system time follows
  const std::string stat = read("stat");
  const std::vector<absl::string_view> fields =
      absl::StrSplit(absl::ClippedSubstr(stat, stat.rfind(')')), ' ');
  double user = 0;
  double system = 0;
  if (fields.size() <= kUserTime + 1 || !absl::SimpleAtod(fields[kUserTime], &user) ||
      !absl::SimpleAtod(fields[kUserTime + 1], &system))
    return 0;
  const double seconds = (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
  return seconds - std::exchange(cpu_seconds_, seconds);
}

bool MainThread::is_stuck() {
  const double reads = io_of(pid_, pid_).reads;
  if (std::exchange(reads_, reads) != reads || reads == 0) return false;

  const std::string stat = read("stat");
  if (stat.find(") T ") != std::string::npos || stat.find(") t ") != std::string::npos) return true;
  if (stat.find(") Z ") != std::string::npos) return false;
  const std::string call = read("syscall");  // "running", or the number of the call it sleeps in
  int number = 0;
  if (!absl::SimpleAtoi(call.substr(0, call.find(' ')), &number)) return call == "running";
  return std::ranges::count(kWaitingCalls, number) == 0;
}

}  // namespace hotkeyd
