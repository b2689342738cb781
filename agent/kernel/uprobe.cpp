#include "kernel/uprobe.hpp"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <sys/syscall.h>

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

// Where in the file an exported function begins, or 0.
std::uint64_t offset_of(const UprobeSite& site) {
  const Descriptor file(open(site.library.c_str(), O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                elf_end);
  for (Elf_Scn* section = nullptr; elf && (section = elf_nextscn(elf.get(), section));) {
    GElf_Shdr table{};
    if (!gelf_getshdr(section, &table) || table.sh_type != SHT_DYNSYM) continue;
    GElf_Sym symbol{};
    for (int index = 0; gelf_getsym(elf_getdata(section, nullptr), index, &symbol); ++index) {
      const char* name = elf_strptr(elf.get(), table.sh_link, symbol.st_name);
      GElf_Shdr code{};
      if (name && site.function == name && symbol.st_shndx != SHN_UNDEF &&
          gelf_getshdr(elf_getscn(elf.get(), symbol.st_shndx), &code))
        return symbol.st_value - code.sh_addr + code.sh_offset;
    }
  }
  return 0;
}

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
  const std::uint64_t offset = offset_of(site);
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
