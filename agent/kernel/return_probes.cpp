#include "kernel/return_probes.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstring>

namespace hotkeyd {

#ifdef __x86_64__
namespace {

constexpr unsigned kUretprobe = 335;

enum Answer : int { kReached, kAbsent, kFiltered };

void refuse_uretprobe() {
  std::array<sock_filter, 4> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kUretprobe, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
    _exit(kFiltered);
}

// A child makes the call. Outside a real probe, a kernel that has it answers with SIGILL.
Answer try_uretprobe(bool with_filter) {
  const pid_t child = fork();
  if (child == 0) {
    static_cast<void>(std::signal(SIGILL, [](int) { _exit(kReached); }));
    if (with_filter) refuse_uretprobe();
    syscall(kUretprobe);
    _exit(errno == ENOSYS ? kAbsent : kFiltered);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) return kFiltered;
  return static_cast<Answer>(WEXITSTATUS(status));
}

}  // namespace

bool return_probes_crash_filtered_processes() {
  const Answer plain = try_uretprobe(false);
  if (plain == kReached) return try_uretprobe(true) != kReached;
  if (plain == kAbsent && prctl(PR_GET_SECCOMP) == 0) return false;
  // The agent's own filter hides whether the call exists. If it does, it is not exempt.
  utsname system{};
  uname(&system);
  return strverscmp(system.release, "6.11") >= 0;
}
#else
bool return_probes_crash_filtered_processes() { return false; }
#endif

}  // namespace hotkeyd
