#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct bpf_program;

namespace hotkeyd {

// Stays attached for as long as it lives. Letting go can take the kernel over 100 ms.
using Uprobe = std::shared_ptr<void>;

enum class UprobeKind : std::uint8_t {
  perf_event,  // its breakpoint stays for most of that time
  multi_link,  // from Linux 6.6; its breakpoint goes at once
};

UprobeKind best_uprobe_kind();
// Before the program is loaded.
void prepare_for(UprobeKind kind, bpf_program* program);

struct UprobeSite {
  int pid = 0;
  std::string library;
  std::uint64_t offset = 0;  // in that file
  bool at_return = false;
};

// Throws Failure.
Uprobe attach_uprobe(UprobeKind kind, const bpf_program* program, const UprobeSite& site);

}  // namespace hotkeyd
