#include "app/tap.hpp"

#include <atomic>
#include <random>
#include <utility>

#include "kernel/server_table.hpp"

namespace hotkeyd {
namespace {

// How the cost of a sample divides between a request and its key.
constexpr double kRequestPart = 0.25;
// Hashing a name, and finding its interval and pattern, cost another sample for every so many
// bytes.
constexpr double kKeyBytesPerSample = 192;

std::uint64_t growth(__u64& shared, __u64& seen) {
  const __u64 now = std::atomic_ref(shared).load(std::memory_order_relaxed);
  return now - std::exchange(seen, now);
}

}  // namespace

std::unique_ptr<Tap> Tap::open(Capture& capture, int pid, const Ports& ports, bool paused,
                               SampleSink& sink) {
  const auto fixed_period = capture.fixed_period();
  hk_server* shared = add_server(capture.probes().servers(),
                                 {.pid = static_cast<std::uint32_t>(pid),
                                  .period = paused ? 0 : fixed_period.value_or(1),
                                  .flags = fixed_period ? 0U : __u32{HK_SERVER_FOLLOWS_LOAD},
                                  .port = ports.client,
                                  .bus_port = ports.cluster_bus,
                                  .random = std::random_device{}()});
  return shared ? std::make_unique<Tap>(capture, *shared, sink) : nullptr;
}

Tap::Tap(Capture& capture, hk_server& shared, SampleSink& sink)
    : capture_(capture), shared_(shared), sink_(sink) {}

Tap::~Tap() {
  tls_.reset();
  remove_server(capture_.probes().servers(), shared_);
  for (const std::uint64_t inode : older_sockets_) capture_.probes().set_older_socket(inode, false);
}

void Tap::set_ports(const Ports& ports) {
  std::atomic_ref(shared_.port).store(ports.client);
  std::atomic_ref(shared_.bus_port).store(ports.cluster_bus);
}

void Tap::set_older_sockets(std::vector<std::uint64_t> inodes) {
  for (const std::uint64_t inode : inodes) capture_.probes().set_older_socket(inode, true);
  older_sockets_ = std::move(inodes);
  std::atomic_ref(shared_.flags) |= HK_SERVER_OLDER_SOCKETS_LISTED;
}

void Tap::read_tls(const TlsLibrary& library) {
  tls_obstacle_.clear();
  if (library.path.empty())
    tls_obstacle_ =
        "the server's TLS is linked statically, where --tls cannot read it; use a build with a "
        "shared libssl, or end TLS in a proxy";
  else if (library.under_seccomp && capture_.return_probes_are_risky())
    tls_obstacle_ =
        "on this kernel, --tls would crash a server that has a seccomp filter, as this one does; "
        "upgrade to Linux 6.12.14, 6.13.3 or later";
  else
    tls_ =
        std::make_unique<TlsReader>(capture_.probes(), shared_, library.path, capture_.is_exact());
}

std::string Tap::tls_obstacle() const {
  if (!tls_) return tls_obstacle_;
  if (!tls_->obstacle().empty()) return tls_->obstacle();
  if (capture_.is_exact()) return "the probes were off for a moment, as they are around a pause";
  return "--tls can afford to look only now and then; --exact reads all of it, at a high cost";
}

void Tap::take_request(const RequestSample& request) {
  if (!request.decrypted)
    samples_ += kRequestPart;
  else if (tls_ && !capture_.is_exact())
    tls_->replay().keep_request(request);
  sink_.take_request(request);
}

void Tap::take_key(const RequestSample& request, const KeySample& key) {
  if (!request.decrypted)
    samples_ += 1 - kRequestPart + (static_cast<double>(key.captured.size()) / kKeyBytesPerSample);
  else if (tls_ && !capture_.is_exact())
    tls_->replay().keep_key(request, key);
  sink_.take_key(request, key);
}

void Tap::take_blindness(int pid, const Blindness& blindness) {
  sink_.take_blindness(pid, blindness);
}

double Tap::sample_weight() const {
  return std::max(shared_.period, 1U) * std::max(shared_.thinning, 1U);
}

void Tap::account_for_unseen(double seconds, double cpu_seconds, bool paused) {
  hk_server_counters& counters = shared_.counters;
  Blindness unseen{
      .lost_samples = growth(counters.lost_commands, seen_.lost_commands),
      .unparsed_bytes = growth(counters.unparsed_bytes, seen_.unparsed_bytes),
      .encrypted_bytes = growth(counters.encrypted_bytes, seen_.encrypted_bytes),
      .paused_seconds = shared_.period == 0 ? seconds : 0,
      .unparsed_commands = growth(counters.unparsed_commands, seen_.unparsed_commands)};
  if (tls_)
    unseen.encrypted_bytes = tls_->advance(
        {seconds, cpu_seconds, growth(counters.decrypted_bytes, seen_.decrypted_bytes),
         unseen.encrypted_bytes, paused},
        sink_);
  sink_.take_blindness(static_cast<int>(shared_.pid), unseen);
}

void Tap::regulate(double seconds, double cpu_seconds, const Restraint& restraint,
                   double allowance) {
  account_for_unseen(seconds, cpu_seconds, restraint.paused);
  const SamplingControl::Usage usage{
      .seconds = seconds,
      .server_cpu_seconds = cpu_seconds,
      .hook_seconds = static_cast<double>(growth(shared_.counters.spent_ns, seen_.spent_ns)) / 1e9,
      .samples = std::exchange(samples_, 0),
      .reads = static_cast<double>(growth(shared_.counters.reads, seen_.reads))};
  if (restraint.paused) return;

  const auto fixed_period = capture_.fixed_period();
  // A tick without sampling would make it look free.
  if (!fixed_period && shared_.period != 0) control_.update(usage, allowance / restraint.slowdown);
  const SamplingRate& rate = control_.rate();
  std::atomic_ref(shared_.period)
      .store(fixed_period ? *fixed_period * restraint.slowdown : rate.period);
  std::atomic_ref(shared_.thinning).store(rate.thinning);
  std::atomic_ref(shared_.reads_per_draw).store(rate.reads_per_draw);
}

void Tap::stop_sampling() { std::atomic_ref(shared_.period).store(0); }

void Tap::stop_reading_tls() {
  if (tls_) tls_->stop_reading();
}

void Tap::wait_until_tls_is_off() const {
  if (tls_) tls_->wait_until_off();
}

void Tap::finish(double seconds) { account_for_unseen(seconds, 0, true); }

}  // namespace hotkeyd
