#include "app/tls_reader.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "base/failure.hpp"

namespace hotkeyd {
namespace {

// Where taking the probes off costs about as much as this, a shorter look would be poor value.
constexpr double kLeastSlowLookSeconds = 0.09;
// A look ends with a tick. One that starts this late in it is short, so there can be many.
constexpr double kLateStartSeconds = 0.035;
// After this long, the last look no longer says what the traffic holds.
constexpr double kStaleSeconds = 10;
// Nor does it after a tick this long: the agent was stopped, and could not look when it should
// have.
constexpr double kStalledTickSeconds = 1;

template <typename Result>
bool is_done(const std::future<Result>& work) {
  return work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

TlsReader::TlsReader(const Probes& probes, hk_server& server, std::string library, bool always_on)
    : probes_(probes), server_(server), library_(std::move(library)), always_on_(always_on) {
  start_reading({});
  take_links();
}

TlsReader::~TlsReader() { stop_reading(); }

void TlsReader::start_reading(std::chrono::duration<double> delay) {
  state_ = State::attaching;
  seconds_read_ = 0;
  attaching_ = std::async(std::launch::async, [this, delay] {
    std::this_thread::sleep_for(delay);
    auto links = probes_.attach_to_tls(static_cast<int>(server_.pid), library_);
    ++std::atomic_ref(server_.tls_epoch);
    std::atomic_ref(server_.flags) |= HK_SERVER_READING_TLS;
    return links;
  });
}

void TlsReader::take_links() {
  try {
    links_ = attaching_.get();
    state_ = State::reading;
  } catch (const Failure& failure) {
    obstacle_ = failure.what();
    state_ = State::off;
  }
}

void TlsReader::stop_reading() {
  if (state_ == State::attaching) take_links();
  if (state_ != State::reading) return;
  std::atomic_ref(server_.flags) &= ~__u32{HK_SERVER_READING_TLS};
  // Each removal waits for grace periods of the kernel, which they can share.
  for (Uprobe& link : std::exchange(links_, {}))
    detaching_.push_back(
        std::async(std::launch::async, [held = std::move(link)]() mutable { held.reset(); }));
  state_ = State::detaching;
}

void TlsReader::wait_until_off() const {
  for (const std::future<void>& removal : detaching_) removal.wait();
}

std::uint64_t TlsReader::advance(const Tick& tick, SampleSink& sink) {
  const auto wire_bytes = static_cast<double>(tick.decrypted_bytes + tick.encrypted_bytes);
  const bool slow = probes_.uprobe_kind() == UprobeKind::perf_event;
  const bool probed = state_ == State::detaching ? slow : state_ != State::off;
  budget_.update({tick.seconds, tick.server_cpu_seconds, wire_bytes}, probed);
  seconds_since_look_ += tick.seconds < kStalledTickSeconds ? tick.seconds : kStaleSeconds;
  bytes_read_ += tick.decrypted_bytes;
  const bool wanted = !tick.paused && (always_on_ || budget_.allows_probes());

  if (state_ == State::attaching && is_done(attaching_)) take_links();
  if (state_ == State::reading) {
    seconds_read_ += tick.seconds;
    seconds_since_look_ = 0;
    if (!wanted && (!slow || seconds_read_ >= kLeastSlowLookSeconds)) stop_reading();
  } else if (state_ == State::detaching) {
    replay_.renew(std::exchange(bytes_read_, 0));  // a tick on, the ring holds none of its samples
    if (std::ranges::all_of(detaching_, is_done<void>)) {
      detaching_.clear();
      state_ = State::off;
    }
  } else if (state_ == State::off && wanted && obstacle_.empty()) {
    start_reading(std::chrono::duration<double>(slow ? 0 : kLateStartSeconds));
  }

  const bool stood_in = obstacle_.empty() && seconds_since_look_ < kStaleSeconds &&
                        replay_.stand_in_for(tick.encrypted_bytes, sink);
  return stood_in ? 0 : tick.encrypted_bytes;
}

}  // namespace hotkeyd
