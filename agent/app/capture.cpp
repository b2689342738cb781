#include "app/capture.hpp"

#include <cstring>
#include <map>

#include "kernel/return_probes.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

std::uint64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Capture::Capture(const Settings& settings, SampleSink& sink, CpuSink cpu_sink)
    : fixed_period_(settings.fixed_period()),
      exact_(settings.exact),
      return_probes_are_risky_(settings.tls && return_probes_crash_filtered_processes()),
      cpu_sink_(std::move(cpu_sink)),
      decoder_(sink, Decoder::kMostWaitingBytes / (settings.exact ? 1 : 3)),
      probes_({.hook = settings.hook,
               .tls = settings.tls,
               .arrivals = settings.pids.empty(),
               .counts_entries = !fixed_period_}),
      ring_(probes_.ring_descriptor()) {}

void Capture::forget_closed(const std::function<std::set<std::uint64_t>(int)>& open_sockets_of) {
  if (!probes_.followed_counts().check()) return;
  std::map<int, std::vector<Probes::Connection>> followed;
  std::bitset<HK_FOLLOWED_COUNTERS> in_use;
  for (const Probes::Connection& connection : probes_.connections()) {
    if (!connection.head.followed) continue;
    followed[connection.head.pid].push_back(connection);
    in_use.set(connection.head.counter);
  }
  probes_.followed_counts().clear_orphans(in_use);
  // Listed afterwards, or a socket that opened in between would pass for closed.
  for (const auto& [pid, connections] : followed) {
    const std::set<std::uint64_t> open = open_sockets_of(pid);
    if (open.empty()) continue;  // a server has a listener, so they could not be read
    for (const Probes::Connection& connection : connections)
      if (!open.contains(connection.head.inode)) probes_.forget(connection);
  }
}

std::size_t Capture::decode_ring() {
  return ring_.drain([this](std::span<const std::byte> chunk) {
    hk_chunk header{};
    std::memcpy(&header, chunk.data(), sizeof(header));
    if ((header.flags & (HK_CHUNK_CPU | HK_CHUNK_LAYOUT)) != 0)
      cpu_sink_(header, chunk.subspan(sizeof(header)));
    else
      decoder_.take_chunk(chunk);
  });
}

std::chrono::milliseconds Capture::drain() {
  const std::size_t bytes = decode_ring();
  decoder_.expire(monotonic_ns());
  if (bytes > HK_RING_BYTES / 4) return 0ms;
  // Without sampling, a pipelining client can fill the ring in 40 ms.
  return fixed_period_ || bytes > HK_RING_BYTES / 32 ? 10ms : 50ms;
}

void Capture::finish() {
  probes_.detach();
  while (decode_ring() > 0) continue;
  decoder_.finish(monotonic_ns());
}

}  // namespace hotkeyd
