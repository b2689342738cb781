#include "app/capture.hpp"

#include <algorithm>
#include <atomic>
#include <random>
#include <utility>

#include "kernel/return_probes.hpp"
#include "kernel/server_table.hpp"
#include "sampling/governor.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

// All servers share one intake. Each further one adds enough to tell a key at the rate threshold
// from noise.
constexpr double kSamplesPerFurtherServer = 1'000;
// How the cost of a sample divides between a request and its key.
constexpr double kRequestPart = 0.25;
// Hashing a name, and finding its interval and pattern, cost another sample for every so many
// bytes.
constexpr double kKeyBytesPerSample = 192;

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
      exact_(settings.exact),
      return_probes_are_risky_(settings.tls && return_probes_crash_filtered_processes()),
      decoder_(*this, Decoder::kMostWaitingBytes / (settings.exact ? 1 : 3)),
      probes_({.hook = settings.hook, .tls = settings.tls, .arrivals = settings.pids.empty()}),
      ring_(probes_.ring_descriptor()) {}

bool Capture::watch(int pid, const Ports& ports) {
  hk_server* shared =
      add_server(probes_.servers(), {.pid = static_cast<std::uint32_t>(pid),
                                     .period = restraint_.paused ? 0 : fixed_period_.value_or(1),
                                     .flags = fixed_period_ ? 0U : __u32{HK_SERVER_FOLLOWS_LOAD},
                                     .port = ports.client,
                                     .bus_port = ports.cluster_bus,
                                     .random = std::random_device{}()});
  if (shared) watched_[pid].shared = shared;
  return shared != nullptr;
}

void Capture::set_ports(int pid, const Ports& ports) {
  hk_server& shared = *watched_.at(pid).shared;
  std::atomic_ref(shared.port).store(ports.client);
  std::atomic_ref(shared.bus_port).store(ports.cluster_bus);
}

void Capture::set_older_sockets(int pid, std::vector<std::uint64_t> inodes) {
  Watched& watched = watched_.at(pid);
  for (const std::uint64_t inode : inodes) probes_.set_older_socket(inode, true);
  watched.older_sockets = std::move(inodes);
  std::atomic_ref(watched.shared->flags) |= HK_SERVER_OLDER_SOCKETS_LISTED;
}

void Capture::unwatch(int pid) {
  Watched& watched = watched_.at(pid);
  account_for_unseen(pid, watched, 0, 0);
  watched.tls.reset();
  remove_server(probes_.servers(), *watched.shared);
  for (const std::uint64_t inode : watched.older_sockets) probes_.set_older_socket(inode, false);
  watched_.erase(pid);
  unwatched_.insert(pid);
}

void Capture::forget_unwatched() {
  if (!unwatched_.empty()) probes_.forget_connections_of(std::exchange(unwatched_, {}));
}

void Capture::forget_closed(const std::function<std::set<std::uint64_t>(int)>& open_sockets_of) {
  if (!probes_.followed_counts().look()) return;
  std::map<int, std::vector<Probes::Connection>> followed;
  for (const Probes::Connection& connection : probes_.connections())
    if (connection.head.followed) followed[connection.head.pid].push_back(connection);
  // Listed afterwards, or a socket that opened in between would pass for closed.
  for (const auto& [pid, connections] : followed) {
    const std::set<std::uint64_t> open = open_sockets_of(pid);
    if (open.empty()) continue;  // a server has a listener, so they could not be read
    for (const Probes::Connection& connection : connections)
      if (!open.contains(connection.head.inode)) probes_.forget(connection);
  }
}

void Capture::read_tls(int pid, const TlsLibrary& library) {
  Watched& watched = watched_.at(pid);
  watched.tls_obstacle.clear();
  if (library.path.empty())
    watched.tls_obstacle =
        "the server's TLS is linked statically, where --tls cannot read it; use a build with a "
        "shared libssl, or end TLS in a proxy";
  else if (library.under_seccomp && return_probes_are_risky_)
    watched.tls_obstacle =
        "on this kernel, --tls would crash a server that has a seccomp filter, as this one does; "
        "upgrade to Linux 6.12.14, 6.13.3 or later";
  else
    watched.tls = std::make_unique<TlsReader>(probes_, *watched.shared, library.path, exact_);
}

bool Capture::lacks_tls_library(int pid) const {
  const Watched& watched = watched_.at(pid);
  return !watched.tls && watched.seen.encrypted_bytes > 0;
}

std::string Capture::tls_obstacle(int pid) const {
  const Watched& watched = watched_.at(pid);
  if (!watched.tls) return watched.tls_obstacle;
  if (!watched.tls->obstacle().empty()) return watched.tls->obstacle();
  if (exact_) return "the probes were off for a moment, as they are around a pause";
  return "--tls can afford to look only now and then; --exact reads all of it, at a high cost";
}

void Capture::remove_uprobes() {
  for (auto& [pid, watched] : watched_)
    if (watched.tls) watched.tls->stop_reading();
  for (auto& [pid, watched] : watched_)
    if (watched.tls) watched.tls->wait_until_off();
}

void Capture::take_request(const RequestSample& request) {
  const auto found = watched_.find(request.pid);
  if (found == watched_.end()) return;
  Watched& watched = found->second;
  if (!request.decrypted)
    watched.samples += kRequestPart;
  else if (watched.tls && !exact_)
    watched.tls->replay().keep_request(request);
  sink_.take_request(request);
}

void Capture::take_key(const RequestSample& request, const KeySample& key) {
  const auto found = watched_.find(request.pid);
  if (found == watched_.end()) return;
  Watched& watched = found->second;
  if (!request.decrypted)
    watched.samples +=
        1 - kRequestPart + (static_cast<double>(key.captured.size()) / kKeyBytesPerSample);
  else if (watched.tls && !exact_)
    watched.tls->replay().keep_key(request, key);
  sink_.take_key(request, key);
}

void Capture::take_blindness(int pid, const Blindness& blindness) {
  sink_.take_blindness(pid, blindness);
}

std::size_t Capture::decode_ring() {
  return ring_.drain([this](auto chunk) { decoder_.take_chunk(chunk); });
}

std::chrono::milliseconds Capture::drain() {
  const std::size_t bytes = decode_ring();
  decoder_.expire(monotonic_ns());
  if (bytes > HK_RING_BYTES / 4) return 0ms;
  // Without sampling, a pipelining client can fill the ring in 40 ms.
  return fixed_period_ || bytes > HK_RING_BYTES / 32 ? 10ms : 50ms;
}

bool Capture::is_active(int pid) const {
  const Watched& watched = watched_.at(pid);
  return watched.samples > 0 || watched.control.rate().weight() > 1 || watched.tls;
}

void Capture::restrain(const Restraint& restraint) {
  restraint_ = restraint;
  if (restraint.paused) stop_sampling();
}

void Capture::suspend() {
  stop_sampling();
  remove_uprobes();
}

void Capture::stop_sampling() {
  for (const auto& [pid, watched] : watched_) std::atomic_ref(watched.shared->period).store(0);
}

void Capture::share_out() {
  std::vector<double> demands;
  demands.reserve(watched_.size());
  for (const auto& [pid, watched] : watched_)
    if (watched.control.demand() >= 1) demands.push_back(watched.control.demand());
  const double further = std::max(static_cast<double>(demands.size()) - 1, 0.0);
  const double total = kMostSamplesPerSecond + (kSamplesPerFurtherServer * further);
  allowance_ = std::min(fair_share(std::move(demands), total), kMostSamplesPerSecond);
}

void Capture::account_for_unseen(int pid, Watched& watched, double seconds,
                                 double server_cpu_seconds) {
  hk_server_counters& shared = watched.shared->counters;
  Blindness unseen{.lost_samples = growth(shared.lost_commands, watched.seen.lost_commands),
                   .unparsed_bytes = growth(shared.unparsed_bytes, watched.seen.unparsed_bytes),
                   .encrypted_bytes = growth(shared.encrypted_bytes, watched.seen.encrypted_bytes),
                   .paused_seconds = watched.shared->period == 0 ? seconds : 0};
  if (watched.tls)
    unseen.encrypted_bytes = watched.tls->advance(
        {seconds, server_cpu_seconds, growth(shared.decrypted_bytes, watched.seen.decrypted_bytes),
         unseen.encrypted_bytes, restraint_.paused},
        sink_);
  sink_.take_blindness(pid, unseen);
}

void Capture::regulate(int pid, double seconds, double server_cpu_seconds) {
  Watched& watched = watched_.at(pid);
  hk_server& shared = *watched.shared;
  account_for_unseen(pid, watched, seconds, server_cpu_seconds);
  const SamplingControl::Usage usage{
      .seconds = seconds,
      .server_cpu_seconds = server_cpu_seconds,
      .hook_seconds =
          static_cast<double>(growth(shared.counters.spent_ns, watched.seen.spent_ns)) / 1e9,
      .samples = std::exchange(watched.samples, 0),
      .reads = static_cast<double>(growth(shared.counters.reads, watched.seen.reads))};

  if (restraint_.paused) return;
  // A tick without sampling would make it look free.
  if (!fixed_period_ && shared.period != 0)
    watched.control.update(usage, allowance_ / restraint_.slowdown);
  const SamplingRate& rate = watched.control.rate();
  std::atomic_ref(shared.period)
      .store(fixed_period_ ? *fixed_period_ * restraint_.slowdown : rate.period);
  std::atomic_ref(shared.thinning).store(rate.thinning);
  std::atomic_ref(shared.reads_per_draw).store(rate.reads_per_draw);
}

void Capture::finish(double seconds) {
  probes_.detach();
  remove_uprobes();
  while (decode_ring() > 0) continue;
  decoder_.finish(monotonic_ns());
  restraint_.paused = true;  // so that no uprobes go on again
  for (auto& [pid, watched] : watched_) account_for_unseen(pid, watched, seconds, 0);
}

}  // namespace hotkeyd
