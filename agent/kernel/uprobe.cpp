#include "kernel/uprobe.hpp"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/descriptor.hpp"
#include "base/failure.hpp"

namespace hotkeyd {
namespace {

// Debian 12's libbpf and headers are older than these links, so their part of the ABI is here.
constexpr std::uint32_t kTraceUprobeMulti = 48;
struct MultiLinkRequest {
  std::uint32_t program, target, attach_type, link_flags;
  const char* path;
  const std::uint64_t* offsets;
  std::uint64_t reference_counters, cookies;
  std::uint32_t count, at_return, pid, unused;
};

// Returns -1 and sets errno if it fails.
int create_multi_link(int program, const UprobeSite& site) {
  const MultiLinkRequest request{.program = static_cast<std::uint32_t>(program),
                                 .attach_type = kTraceUprobeMulti,
                                 .path = site.library.c_str(),
                                 .offsets = &site.offset,
                                 .count = 1,
                                 .at_return = site.at_return,
                                 .pid = static_cast<std::uint32_t>(site.pid)};
  return static_cast<int>(syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request)));
}

}  // namespace

// Until a fix in Linux 6.10, such a link saw only one thread of its process. The same fix began to
// refuse a negative process id at once, which tells the two apart. Neither try can attach anything.
UprobeKind best_uprobe_kind() {
  const std::array<bpf_insn, 2> returns_zero{
      {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}}};
  const bpf_prog_load_opts options{
      .sz = sizeof(options),
      .expected_attach_type = static_cast<bpf_attach_type>(kTraceUprobeMulti)};
  const Descriptor program(bpf_prog_load(BPF_PROG_TYPE_KPROBE, nullptr, "GPL", returns_zero.data(),
                                         returns_zero.size(), &options));
  const auto error_for = [&](int pid) {
    const Descriptor link(create_multi_link(program.get(), {.pid = pid, .library = "/"}));
    return link.valid() ? 0 : errno;
  };
  const bool works = program.valid() && error_for(0) == EBADF && error_for(-1) == EINVAL;
  return works ? UprobeKind::multi_link : UprobeKind::perf_event;
}

void prepare_for(UprobeKind kind, bpf_program* program) {
  if (kind == UprobeKind::multi_link)
    bpf_program__set_expected_attach_type(program, static_cast<bpf_attach_type>(kTraceUprobeMulti));
}

Uprobe attach_uprobe(UprobeKind kind, const bpf_program* program, const UprobeSite& site) {
  if (kind == UprobeKind::multi_link) {
    if (const int link = create_multi_link(bpf_program__fd(program), site); link >= 0)
      return std::make_shared<Descriptor>(link);
  } else if (bpf_link* link = bpf_program__attach_uprobe(program, site.at_return, site.pid,
                                                         site.library.c_str(), site.offset)) {
    return {link, bpf_link__destroy};
  }
  throw Failure(
      fmt::format("a uprobe on the server's libssl failed: {}", strerror(errno)),
      "--tls needs CAP_SYS_ADMIN, spare descriptors and a kernel with CONFIG_UPROBE_EVENTS");
}

}  // namespace hotkeyd
