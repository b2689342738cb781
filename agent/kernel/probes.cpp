#include "kernel/probes.hpp"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ranges>
#include <string>
#include <utility>

#include "base/failure.hpp"
#include "base/log.hpp"
#include "model/command_catalog.hpp"

// Last, since it uses the shared structs without including them.
#include "hotkeyd.skel.h"

namespace hotkeyd {
namespace {

constexpr const char* kKernelTypes = "/sys/kernel/btf/vmlinux";

// The cause of a failure is often only in libbpf's log.
int forward_log(libbpf_print_level level, const char* format, va_list arguments) {
  char* text = nullptr;
  if (level == LIBBPF_DEBUG || vasprintf(&text, format, arguments) < 0) return 0;
  const std::unique_ptr<char, void (*)(void*)> owner(text, free);
  for (const auto line : std::views::split(std::string_view(text), '\n'))
    if (!line.empty()) log::debug(std::string_view(line.begin(), line.end()));
  return 0;
}

[[noreturn]] void fail(std::string_view step, int error) {
  const std::string cause = fmt::format("cannot {} the eBPF programs: {}", step, strerror(error));
  if (error == EPERM)
    throw Failure(cause,
                  "allow the bpf system call in any seccomp or SELinux policy, run it outside any "
                  "user namespace, and before Linux 5.11 lift its limit on locked memory");
  throw Failure(cause, "hotkeyd needs Linux 5.10 or later; --log-level debug shows the details");
}

Hook choose_hook(Hook wanted) {
  if (access(kKernelTypes, R_OK) != 0)
    throw Failure(fmt::format("this kernel has no BTF at {}", kKernelTypes),
                  "boot one built with CONFIG_DEBUG_INFO_BTF, and have /sys mounted");
  if (wanted == Hook::syscall) return wanted;
  if (libbpf_find_vmlinux_btf_id("sock_recv_length", BPF_TRACE_RAW_TP) > 0) return Hook::socket;
  if (wanted == Hook::socket)
    throw Failure("this kernel has no socket tracepoints, which came with Linux 6.3",
                  "leave out --hook, or use --hook syscall");
  return Hook::syscall;
}

// A share is then known to within a point after ten seconds. More would only cost more.
constexpr std::chrono::milliseconds kWantedSampleGap{4};

std::chrono::nanoseconds scheduler_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return std::chrono::nanoseconds(resolution.tv_nsec);
}

// The hooks may change the map meanwhile, which restarts the walk; hence the bound.
template <typename Key>
std::vector<Key> keys_of(const bpf_map* map) {
  std::vector<Key> keys;
  for (Key next{}; keys.size() < bpf_map__max_entries(map); keys.push_back(next))
    if (bpf_map__get_next_key(map, keys.empty() ? nullptr : &keys.back(), &next, sizeof(next)))
      break;
  return keys;
}

std::optional<hk_connection_head> head_of(const bpf_map* connections, std::uint64_t id) {
  std::vector<std::byte> entry(bpf_map__value_size(connections));
  if (bpf_map__lookup_elem(connections, &id, sizeof(id), entry.data(), entry.size(), 0)) return {};
  hk_connection_head head{};
  std::memcpy(&head, entry.data(), sizeof(head));
  return head;
}

}  // namespace

Probes::Probes(const Wanted& wanted) : hook_(wanted.hook), object_(nullptr, hotkeyd_bpf__destroy) {
  libbpf_set_print(forward_log);
  hook_ = choose_hook(wanted.hook);
  object_.reset(hotkeyd_bpf__open());
  if (!object_) fail("open", errno);
  object_->rodata->command_table = CommandCatalog::instance().table();
  object_->rodata->counts_entries = wanted.counts_entries;
  constexpr int kSmallestKernelStack = 16 << 10;
  object_->rodata->kernel_stack_bytes = std::max(getpagesize(), kSmallestKernelStack);
  const std::chrono::nanoseconds tick = scheduler_tick();
  const auto ticks_per_sample = std::max<std::int64_t>(kWantedSampleGap / tick, 1);
  object_->rodata->tick_ns = tick.count();
  object_->rodata->ticks_per_sample = ticks_per_sample;
  cpu_sample_seconds_ = std::chrono::duration<double>(tick * ticks_per_sample).count();
  bpf_program__set_autoload(object_->progs.on_socket_read, hook_ == Hook::socket);
  bpf_program__set_autoload(object_->progs.on_socket_write, hook_ == Hook::socket);
  bpf_program__set_autoload(object_->progs.on_system_call, hook_ == Hook::syscall);
  bpf_program__set_autoload(object_->progs.on_rename, wanted.arrivals);
  // Forcing the older hook forces the older uprobes too, so that one kernel can test both.
  if (wanted.tls && hook_ == Hook::socket) uprobe_kind_ = best_uprobe_kind();
  for (bpf_program* program :
       {object_->progs.on_tls_read, object_->progs.on_tls_write, object_->progs.on_tls_return}) {
    bpf_program__set_autoload(program, wanted.tls);
    prepare_for(uprobe_kind_, program);
  }
  if (!wanted.tls)  // they take their memory whether used or not
    for (bpf_map* map : {object_->maps.tls_calls, object_->maps.tls_sockets})
      bpf_map__set_max_entries(map, 1);
  if (const int error = hotkeyd_bpf__load(object_.get())) fail("load", -error);
  followed_counts_.emplace(object_->bss->followed_counts);
  if (const int error = hotkeyd_bpf__attach(object_.get())) fail("attach", -error);
}

Probes::~Probes() = default;

std::string_view Probes::hook_name() const { return hook_ == Hook::socket ? "socket" : "syscall"; }

hk_server_table& Probes::servers() { return object_->bss->server_table; }

void Probes::set_older_socket(std::uint64_t inode, bool older) {
  const bpf_map* map = object_->maps.older_sockets;
  const std::uint8_t present = 1;
  if (older)
    bpf_map__update_elem(map, &inode, sizeof(inode), &present, sizeof(present), BPF_ANY);
  else
    bpf_map__delete_elem(map, &inode, sizeof(inode), 0);
}

void Probes::set_image(std::uint32_t pid, const hk_image* image) {
  const bpf_map* map = object_->maps.images;
  if (image)
    bpf_map__update_elem(map, &pid, sizeof(pid), image, sizeof(*image), BPF_ANY);
  else
    bpf_map__delete_elem(map, &pid, sizeof(pid), 0);
}

std::vector<Probes::Connection> Probes::connections() const {
  const bpf_map* map = object_->maps.connections;
  std::vector<Connection> found;
  for (const std::uint64_t id : keys_of<std::uint64_t>(map))
    if (const auto head = head_of(map, id)) found.push_back({id, *head});
  return found;
}

void Probes::forget(const Connection& connection) {
  const bpf_map* map = object_->maps.connections;
  const auto head = head_of(map, connection.id);
  if (!head || head->inode != connection.head.inode) return;
  if (bpf_map__delete_elem(map, &connection.id, sizeof(connection.id), 0) == 0 && head->followed)
    followed_counts_->count_down(head->counter);
}

void Probes::forget_connections_of(const std::set<int>& pids) {
  for (const Connection& connection : connections())
    if (pids.contains(static_cast<int>(connection.head.pid))) forget(connection);
  const bpf_map* sessions = object_->maps.tls_sockets;
  for (const hk_tls_session& session : keys_of<hk_tls_session>(sessions))
    if (pids.contains(static_cast<int>(session.pid)))
      bpf_map__delete_elem(sessions, &session, sizeof(session), 0);
}

std::vector<int> Probes::take_arrivals() {
  std::vector<int> pids;
  for (int pid = 0;
       bpf_map_lookup_and_delete_elem(bpf_map__fd(object_->maps.arrivals), nullptr, &pid) == 0;)
    pids.push_back(pid);
  return pids;
}

std::vector<Uprobe> Probes::attach_to_tls(int pid, const TlsFunctions& functions) const {
  const auto attach = [&](const bpf_program* program, std::uint64_t offset, bool at_return) {
    return attach_uprobe(uprobe_kind_, program, {pid, functions.library, offset, at_return});
  };
  return {attach(object_->progs.on_tls_read, functions.read_offset, false),
          attach(object_->progs.on_tls_write, functions.write_offset, false),
          attach(object_->progs.on_tls_return, functions.read_offset, true),
          attach(object_->progs.on_tls_return, functions.write_offset, true)};
}

int Probes::ring_descriptor() const { return bpf_map__fd(object_->maps.ring); }

void Probes::set_attached(bool attached) {
  // A hook that was running as the last look ended may have begun a run in the current epoch.
  if (attached && !is_attached())
    for (hk_server& server : servers().servers)
      if (server.pid != 0) ++std::atomic_ref(server.epoch);
  auto& links = object_->links;
  const auto& programs = object_->progs;
  for (const auto& [link, program] : {std::pair(&links.on_socket_read, programs.on_socket_read),
                                      {&links.on_socket_write, programs.on_socket_write},
                                      {&links.on_system_call, programs.on_system_call}}) {
    if (!attached) bpf_link__destroy(std::exchange(*link, nullptr));
    if (!attached || *link || !bpf_program__autoload(program)) continue;
    *link = bpf_program__attach(program);
    if (!*link) log::warning(fmt::format("cannot attach the hook again: {}", strerror(errno)));
  }
}

bool Probes::is_attached() const {
  const auto& links = object_->links;
  return links.on_system_call || (links.on_socket_read && links.on_socket_write);
}

Probes::Entries Probes::take_entries() {
  Entries entries;
  for (std::size_t i = 0; i < entries_seen_.size(); ++i) {
    const std::uint64_t now =
        std::atomic_ref(object_->bss->entry_counts[i].entries).load(std::memory_order_relaxed);
    // Threads that share a count can set it back a little.
    const auto more = static_cast<double>(
        std::max<std::int64_t>(now - std::exchange(entries_seen_.at(i), now), 0));
    entries.all += more;
    entries.busiest = std::max(entries.busiest, more);
  }
  return entries;
}

void Probes::detach() { hotkeyd_bpf__detach(object_.get()); }

}  // namespace hotkeyd
