#include "process.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace hotkeyd::bench {
namespace {

[[noreturn]] void become(Launch& launch) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  setpgid(0, 0);  // Ctrl-C reaches only the parent, which ends its children in order.
  std::signal(SIGTTOU, SIG_IGN);
  if (launch.core) pin_to(*launch.core);
  if (launch.output) dup2(launch.output->descriptor(), STDOUT_FILENO);
  if (launch.errors) dup2(launch.errors->descriptor(), STDERR_FILENO);
  std::vector<char*> arguments;
  arguments.reserve(launch.command.size() + 1);
  for (std::string& word : launch.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(127);
}

}  // namespace

void pin_to(int core) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  checked(sched_setaffinity(0, sizeof cores, &cores), "pinning to a core");
}

Output::Output() : descriptor_(checked(memfd_create("output", MFD_CLOEXEC), "memfd_create")) {}

Output::~Output() { close(descriptor_); }

std::string Output::text() const {
  struct stat facts{};
  checked(fstat(descriptor_, &facts), "fstat");
  std::string text(facts.st_size, '\0');
  text.resize(checked(pread(descriptor_, text.data(), text.size(), 0), "pread"));
  return text;
}

Process::Process(Launch launch) : pid_(checked(fork(), "fork")) {
  if (pid_ == 0) become(launch);
}

bool Process::running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return !status_;
}

bool Process::stop() {
  if (running()) {
    kill(pid_, SIGTERM);
    int status = -1;
    waitpid(pid_, &status, 0);
    status_ = status;
  }
  return status_ == 0;
}

Seconds Process::cpu_time() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error(fmt::format("process {} ended during the measurement", pid_));
  }
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

double Process::peak_resident_mebibytes() const {
  std::ifstream status(fmt::format("/proc/{}/status", pid_));
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes / 1024;
  }
  throw std::runtime_error(fmt::format("process {} ended during the measurement", pid_));
}

}  // namespace hotkeyd::bench
