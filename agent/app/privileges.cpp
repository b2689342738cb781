#include "app/privileges.hpp"

#include <fmt/format.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "base/failure.hpp"

namespace hotkeyd {
namespace {

using Capabilities = std::unique_ptr<std::remove_pointer_t<cap_t>, int (*)(void*)>;

constexpr std::uint16_t kFirstFreePort = 1024;

bool has(cap_value_t capability) {
  const Capabilities held(cap_get_proc(), cap_free);
  cap_flag_value_t value = CAP_CLEAR;
  cap_get_flag(held.get(), capability, CAP_EFFECTIVE, &value);
  return value == CAP_SET;
}

// The kernel takes the older, wider capability in place of these.
bool may(cap_value_t capability) {
  if (capability == CAP_BPF || capability == CAP_PERFMON)
    return has(capability) || has(CAP_SYS_ADMIN);
  return has(capability) || (capability == CAP_DAC_READ_SEARCH && has(CAP_DAC_OVERRIDE));
}

void require_no_lockdown() {
  std::string modes;
  std::getline(std::ifstream("/sys/kernel/security/lockdown"), modes);
  if (modes.find("[confidentiality]") != std::string::npos)
    throw Failure("the kernel is in lockdown for confidentiality, which forbids eBPF to read it",
                  "boot with lockdown=integrity");
}

}  // namespace

void require_privileges(const Settings& settings) {
  std::vector<std::pair<cap_value_t, const char*>> needed{
      {CAP_BPF, "CAP_BPF"},
      {CAP_PERFMON, "CAP_PERFMON"},
      {CAP_SYS_PTRACE, "CAP_SYS_PTRACE"},
      {CAP_DAC_READ_SEARCH, "CAP_DAC_READ_SEARCH"}};
  if (settings.tls) needed.emplace_back(CAP_SYS_ADMIN, "CAP_SYS_ADMIN (for --tls)");
  std::vector<const char*> missing;
  for (const auto& [capability, name] : needed)
    if (!may(capability)) missing.push_back(name);
  if (!missing.empty())
    throw Failure(fmt::format("hotkeyd lacks {}", fmt::join(missing, ", ")),
                  "run it as root, with sudo, or grant that to its service or container");
  require_no_lockdown();
}

void drop_privileges(const Settings& settings) {
  // To update maps, and to look into the processes of other users.
  std::vector<cap_value_t> kept{has(CAP_BPF) ? CAP_BPF : CAP_SYS_ADMIN, CAP_SYS_PTRACE,
                                has(CAP_DAC_READ_SEARCH) ? CAP_DAC_READ_SEARCH : CAP_DAC_OVERRIDE};
  if (settings.tls) kept.insert(kept.end(), {CAP_SYS_ADMIN, CAP_PERFMON});
  if (settings.listen && settings.listen->port < kFirstFreePort)
    kept.push_back(CAP_NET_BIND_SERVICE);
  std::erase_if(kept, [](cap_value_t capability) { return !has(capability); });

  const Capabilities wanted(cap_init(), cap_free);
  for (const cap_flag_t set : {CAP_PERMITTED, CAP_EFFECTIVE})
    cap_set_flag(wanted.get(), set, static_cast<int>(kept.size()), kept.data(), CAP_SET);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || cap_set_proc(wanted.get()) != 0)
    throw Failure(fmt::format("cannot drop capabilities: {}", std::strerror(errno)),
                  "allow the capset system call");
}

}  // namespace hotkeyd
