#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "capture/uprobe.hpp"
#include "hotkeyd/servers.h"
#include "model/settings.hpp"

struct hotkeyd_bpf;
struct ring_buffer;

namespace hotkeyd {

// The loaded and attached BPF object. Nothing is pinned, so it all goes with the process.
class Probes {
 public:
  using ChunkHandler = std::function<void(std::span<const std::byte>)>;
  struct Wanted {
    Hook hook = Hook::automatic;
    bool tls = false;
    bool arrivals = false;
  };

  Probes(const Wanted& wanted, ChunkHandler handler);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  [[nodiscard]] std::string_view hook_name() const;
  [[nodiscard]] UprobeKind uprobe_kind() const { return uprobe_kind_; }
  [[nodiscard]] hk_server_table& servers();
  void set_older_socket(std::uint64_t inode, bool older);
  // Removes what the maps hold about the connections of these processes.
  void forget_connections_of(const std::set<int>& pids);
  std::vector<int> take_arrivals();
  // Any thread may call this. Throws Failure.
  [[nodiscard]] std::vector<Uprobe> attach_to_tls(int pid, const std::string& library) const;

  // Hands over what is in the ring, and returns its size in bytes.
  std::size_t drain();
  void detach();

 private:
  static int take_chunk(void* self, void* data, std::size_t size);

  ChunkHandler handler_;
  Hook hook_;
  UprobeKind uprobe_kind_ = UprobeKind::perf_event;
  std::unique_ptr<hotkeyd_bpf, void (*)(hotkeyd_bpf*)> object_;
  std::unique_ptr<ring_buffer, void (*)(ring_buffer*)> ring_;
  std::size_t drained_ = 0;
};

}  // namespace hotkeyd
