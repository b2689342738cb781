#include "capture/capture.hpp"

#include <fmt/core.h>

#include <atomic>
#include <random>
#include <utility>

#include "capture/server_table.hpp"
#include "model/failure.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

// Holds the agent itself to about 2% of a core.
constexpr double kSamplesPerSecond = 14'000;

std::uint64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::uint64_t growth(__u64& shared, __u64& seen) {
  const __u64 now = std::atomic_ref(shared).load(std::memory_order_relaxed);
  return now - std::exchange(seen, now);
}

}  // namespace

Capture::Capture(const Settings& settings, SampleSink& sink)
    : sink_(sink),
      fixed_period_(settings.exact ? 1 : settings.sample_every),
      decoder_(sink),
      probes_(settings.hook, [this](auto chunk) { decoder_.take_chunk(chunk); }) {}

void Capture::watch(int pid, std::uint16_t port) {
  hk_server* shared = add_server(probes_.servers(), {.pid = static_cast<std::uint32_t>(pid),
                                                     .period = fixed_period_.value_or(1),
                                                     .port = port,
                                                     .random = std::random_device{}()});
  if (!shared)
    throw Failure(fmt::format("no room to watch process {}", pid),
                  fmt::format("one agent watches up to {} servers", HK_MAX_SERVERS - 1));
  watched_[pid].shared = shared;
}

void Capture::set_older_sockets(int pid, std::vector<std::uint64_t> inodes) {
  Watched& watched = watched_.at(pid);
  for (const std::uint64_t inode : inodes) probes_.set_older_socket(inode, true);
  watched.older_sockets = std::move(inodes);
  std::atomic_ref(watched.shared->flags) |= HK_SERVER_OLDER_SOCKETS_LISTED;
}

void Capture::unwatch(int pid) {
  Watched& watched = watched_.at(pid);
  report_blindness(pid, watched);
  remove_server(probes_.servers(), *watched.shared);
  for (const std::uint64_t inode : watched.older_sockets) probes_.set_older_socket(inode, false);
  watched_.erase(pid);
}

std::chrono::milliseconds Capture::drain() {
  const std::size_t bytes = probes_.drain();
  decoder_.expire(monotonic_ns());
  if (bytes > HK_RING_BYTES / 4) return 0ms;
  // Without sampling, a pipelining client can fill the ring in 40 ms.
  return fixed_period_ || bytes > HK_RING_BYTES / 32 ? 10ms : 50ms;
}

void Capture::report_blindness(int pid, Watched& watched) {
  hk_server_counters& shared = watched.shared->counters;
  sink_.take_blindness(
      pid, {.lost_samples = growth(shared.lost_commands, watched.seen.lost_commands),
            .unparsed_bytes = growth(shared.unparsed_bytes, watched.seen.unparsed_bytes),
            .encrypted_bytes = growth(shared.encrypted_bytes, watched.seen.encrypted_bytes)});
}

void Capture::regulate(int pid, const Activity& activity) {
  Watched& watched = watched_.at(pid);
  report_blindness(pid, watched);
  if (fixed_period_) return;
  hk_server_counters& counters = watched.shared->counters;
  const auto spent_ns = growth(counters.spent_ns, watched.seen.spent_ns);
  const std::uint32_t period = watched.control.update(
      {.seconds = activity.seconds,
       .server_cpu_seconds = activity.server_cpu_seconds,
       .hook_seconds = static_cast<double>(spent_ns) / 1e9,
       .samples = activity.samples,
       .reads = static_cast<double>(growth(counters.reads, watched.seen.reads))},
      kSamplesPerSecond);
  std::atomic_ref(watched.shared->period).store(period);
  std::atomic_ref(watched.shared->reads_per_draw).store(watched.control.reads_per_draw());
}

void Capture::finish() {
  probes_.detach();
  while (probes_.drain() > 0) continue;
  decoder_.finish(monotonic_ns());
  for (auto& [pid, watched] : watched_) report_blindness(pid, watched);
}

}  // namespace hotkeyd
