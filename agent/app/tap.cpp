#include "app/tap.hpp"

#include <atomic>
#include <cmath>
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

// What the hooks may spend before they sample less by themselves, beside a share of the time.
constexpr std::int64_t kAllowanceNs = 1'200'000;
// A server with libssl may have no TLS clients, and then need not pay for uprobes in looks.
constexpr double kTlsMemorySeconds = 10;

std::uint64_t growth(__u64& shared, __u64& seen) {
  const __u64 now = std::atomic_ref(shared).load(std::memory_order_relaxed);
  return now - std::exchange(seen, now);
}

}  // namespace

std::unique_ptr<Tap> Tap::open(Capture& capture, int pid, const Ports& ports, SampleSink& sink) {
  std::random_device random;
  hk_server* shared =
      add_server(capture.probes().servers(),
                 {.pid = static_cast<std::uint32_t>(pid),
                  .flags = capture.fixed_period() ? 0U : __u32{HK_SERVER_FOLLOWS_LOAD},
                  .port = ports.client,
                  .bus_port = ports.cluster_bus,
                  .random = random(),
                  .write_random = random(),
                  .epoch = 1});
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
    tls_ = std::make_unique<TlsProbes>(capture_.probes(), shared_, library.path);
}

std::string Tap::tls_obstacle() const {
  if (!tls_) return tls_obstacle_;
  if (!tls_->obstacle().empty()) return tls_->obstacle();
  if (capture_.is_exact()) return "the probes were off for a moment, as they are around a pause";
  return "--tls can afford to look only now and then; --exact reads all of it, at a high cost";
}

void Tap::count(const RequestSample& request, double samples) {
  saw_tls_ |= request.decrypted;
  if (request.decrypted) return;  // the length of a look bounds these
  usage_.samples += samples;
  usage_.all_samples += samples * request.weight;
}

void Tap::take_request(const RequestSample& request) {
  count(request, kRequestPart);
  RequestSample weighed = request;
  weighed.look_weight = look_weight_;
  sink_.take_request(weighed);
}

void Tap::take_key(const RequestSample& request, const KeySample& key) {
  count(request,
        1 - kRequestPart + (static_cast<double>(key.captured.size()) / kKeyBytesPerSample));
  RequestSample weighed = request;
  weighed.look_weight = look_weight_;
  sink_.take_key(weighed, key);
}

void Tap::take_blindness(int pid, const Blindness& blindness) {
  Blindness weighed = blindness;
  for (std::uint64_t* amount : {&weighed.lost_samples, &weighed.unparsed_bytes,
                                &weighed.unparsed_commands, &weighed.encrypted_bytes})
    *amount = std::llround(static_cast<double>(*amount) * look_weight_);
  sink_.take_blindness(pid, weighed);
}

// Up to now, under what was last set.
void Tap::pass_time() {
  const auto now = Clock::now();
  const double seconds =
      std::chrono::duration<double>(now - std::exchange(timed_until_, now)).count();
  const std::uint32_t period = std::atomic_ref(shared_.period).load();
  if (period != 0) usage_.sampled_seconds += seconds;
  if (are_probes_on()) usage_.probed_seconds += seconds;
  usage_.tripped |= period > rate_.period;
}

void Tap::start(const Plan::Server& plan) {
  pass_time();
  rate_ = plan.rate;
  const auto now_ns = std::chrono::nanoseconds(timed_until_.time_since_epoch()).count();
  const auto spent_ns =
      static_cast<std::int64_t>(std::atomic_ref(shared_.counters.spent_ns).load());
  std::atomic_ref(shared_.allowance_ns)
      .store(spent_ns + kAllowanceNs - (now_ns >> HK_ALLOWANCE_SHIFT));
  std::atomic_ref(shared_.thinning).store(rate_.thinning);
  std::atomic_ref(shared_.reads_per_draw).store(rate_.reads_per_draw);
  std::atomic_ref(shared_.period).store(rate_.period);
}

void Tap::set_probes(bool on) {
  if (!tls_ || on == are_probes_on()) return;
  pass_time();
  if (on)
    tls_->put_on();
  else
    tls_->take_off();
}

void Tap::stop() {
  pass_time();
  std::atomic_ref(shared_.period).store(0);
}

void Tap::lose_track() {
  stop();  // again, in case the fail-safe was just writing the period
  set_probes(false);
  ++std::atomic_ref(shared_.epoch);
  // A Unix socket's first read can no longer be told from a later one.
  std::atomic_ref(shared_.flags) &= ~__u32{HK_SERVER_OLDER_SOCKETS_LISTED};
}

void Tap::weigh(const Look& look) {
  look_ = look;
  look_weight_ = look.weight();
}

void Tap::end_tick(Vitals& vitals) {
  pass_time();
  hk_server_counters& counters = shared_.counters;
  const auto grown = [&](__u64 hk_server_counters::* counter) {
    return growth(counters.*counter, seen_.*counter);
  };
  Blindness unseen{.lost_samples = grown(&hk_server_counters::lost_commands),
                   .unparsed_bytes = grown(&hk_server_counters::unparsed_bytes),
                   .encrypted_bytes = grown(&hk_server_counters::encrypted_bytes),
                   .unparsed_commands = grown(&hk_server_counters::unparsed_commands)};
  if (look_) {
    unseen.truth = look_->all;
    unseen.estimate.add(look_->window, look_weight_);
    vitals.look_seconds = look_->seconds;
    usage_.lumpy = look_->is_lumpy();
  }
  take_blindness(static_cast<int>(shared_.pid), unseen);
  vitals.pushed_bytes =
      static_cast<double>(grown(&hk_server_counters::pushed_bytes)) * look_weight_;
  vitals.sample_weight = usage_.sampled_seconds > 0 ? rate_.weight() * look_weight_ : HUGE_VAL;

  usage_.seconds = vitals.seconds;
  usage_.cpu_seconds = vitals.cpu_seconds;
  usage_.hook_seconds = static_cast<double>(grown(&hk_server_counters::spent_ns)) / 1e9;
  usage_.full_hook_seconds = static_cast<double>(grown(&hk_server_counters::full_ns)) / 1e9;
  usage_.all_reads = static_cast<double>(grown(&hk_server_counters::reads));
  seconds_without_tls_ =
      saw_tls_ || unseen.encrypted_bytes > 0
          ? 0
          : seconds_without_tls_ + (usage_.sampled_seconds > 0 ? vitals.seconds : 0);
  load_.has_tls = tls_ && (seconds_without_tls_ < kTlsMemorySeconds || capture_.is_exact());
  load_.take(std::exchange(usage_, {}));
  saw_tls_ = false;
  look_.reset();
  look_weight_ = 1;
}

}  // namespace hotkeyd
