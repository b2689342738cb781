#include "kernel/uprobe.hpp"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>

#include "base/descriptor.hpp"
#include "base/elf_file.hpp"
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

Uprobe attach_multi_link(const bpf_program* program, const UprobeSite& site, std::uint64_t offset) {
  const MultiLinkRequest request{.program = static_cast<std::uint32_t>(bpf_program__fd(program)),
                                 .attach_type = kTraceUprobeMulti,
                                 .path = site.library.c_str(),
                                 .offsets = &offset,
                                 .count = 1,
                                 .at_return = site.at_return,
                                 .pid = static_cast<std::uint32_t>(site.pid)};
  const auto link = static_cast<int>(syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request)));
  return link < 0 ? nullptr : std::make_shared<Descriptor>(link);
}

}  // namespace

UprobeKind best_uprobe_kind() {
  const std::unique_ptr<btf, void (*)(btf*)> types(btf__load_vmlinux_btf(), btf__free);
  const bool has_links =
      types && btf__find_by_name_kind(types.get(), "bpf_uprobe_multi_link", BTF_KIND_STRUCT) > 0;
  return has_links ? UprobeKind::multi_link : UprobeKind::perf_event;
}

void prepare_for(UprobeKind kind, bpf_program* program) {
  if (kind == UprobeKind::multi_link)
    bpf_program__set_expected_attach_type(program, static_cast<bpf_attach_type>(kTraceUprobeMulti));
}

Uprobe attach_uprobe(UprobeKind kind, const bpf_program* program, const UprobeSite& site) {
  const auto function = ElfFile(site.library).exported(site.function);
  const std::uint64_t offset = function ? function->file_offset : 0;
  if (offset == 0)
    throw Failure(fmt::format("cannot find {} in the server's libssl", site.function),
                  "--tls reads OpenSSL and libraries that export the same functions");
  if (kind == UprobeKind::multi_link) {
    if (Uprobe link = attach_multi_link(program, site, offset)) return link;
  } else if (bpf_link* link = bpf_program__attach_uprobe(program, site.at_return, site.pid,
                                                         site.library.c_str(), offset)) {
    return {link, bpf_link__destroy};
  }
  throw Failure(
      fmt::format("a uprobe on the server's {} failed: {}", site.function, strerror(errno)),
      "--tls needs CAP_SYS_ADMIN and a kernel with CONFIG_UPROBE_EVENTS");
}

}  // namespace hotkeyd
