#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hotkeyd/cpu.h"
#include "hotkeyd/servers.h"
#include "kernel/followed_counts.hpp"
#include "kernel/uprobe.hpp"
#include "model/settings.hpp"

struct hotkeyd_bpf;

namespace hotkeyd {

// The loaded and attached BPF object. Nothing is pinned, so it all goes with the process.
class Probes {
 public:
  struct Wanted {
    Hook hook = Hook::automatic;
    bool tls = false;
    bool arrivals = false;
    bool counts_entries = false;
  };

  // Into the socket or system call hook.
  struct Entries {
    double all = 0;
    double busiest = 0;  // of one thread, or of a few that share a count
  };
  struct TlsFunctions {
    std::string library;
    std::uint64_t read_offset = 0;
    std::uint64_t write_offset = 0;
  };
  struct Connection {
    std::uint64_t id;
    hk_connection_head head;
  };

  explicit Probes(const Wanted& wanted);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  [[nodiscard]] std::string_view hook_name() const;
  [[nodiscard]] UprobeKind uprobe_kind() const { return uprobe_kind_; }
  [[nodiscard]] hk_server_table& servers();
  void set_older_socket(std::uint64_t inode, bool older);
  // A server's CPU is sampled while it has an image. Null takes that away.
  void set_image(std::uint32_t pid, const hk_image* image);
  // The CPU time that one sample stands for.
  [[nodiscard]] double cpu_sample_seconds() const { return cpu_sample_seconds_; }
  [[nodiscard]] FollowedCounts& followed_counts() { return *followed_counts_; }
  [[nodiscard]] std::vector<Connection> connections() const;
  // Does nothing if another socket has its id by now.
  void forget(const Connection& connection);
  // Removes what the maps hold about the connections of these processes.
  void forget_connections_of(const std::set<int>& pids);
  std::vector<int> take_arrivals();
  // Throws Failure.
  [[nodiscard]] std::vector<Uprobe> attach_to_tls(int pid, const TlsFunctions& functions) const;

  [[nodiscard]] int ring_descriptor() const;
  // Of the socket or system call hook alone. It starts out attached.
  void set_attached(bool attached);
  [[nodiscard]] bool is_attached() const;
  [[nodiscard]] Hook hook() const { return hook_; }
  // Since the last call.
  Entries take_entries();
  // Of all hooks, for good.
  void detach();

 private:
  Hook hook_;
  std::array<std::uint64_t, HK_ENTRY_COUNTS> entries_seen_{};
  double cpu_sample_seconds_ = 0;
  UprobeKind uprobe_kind_ = UprobeKind::perf_event;
  std::unique_ptr<hotkeyd_bpf, void (*)(hotkeyd_bpf*)> object_;
  std::optional<FollowedCounts> followed_counts_;
};

}  // namespace hotkeyd
