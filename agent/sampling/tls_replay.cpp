#include "sampling/tls_replay.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hotkeyd {
namespace {

constexpr std::size_t kMostMemory = 1 << 20;
// Until a first time without probes has shown how much traffic such a time has.
constexpr double kFirstWeight = 64;
constexpr double kHeaviestWeight = 1 << 20;

}  // namespace

void TlsReplay::keep_request(const RequestSample& request) {
  if (request.repeated) return;
  ++requests_seen_;
  Request& kept = gathered_.emplace_back(Request{request, std::string(request.client_name)});
  if (request.pairing == Pairing::waiting) kept.sample.pairing = Pairing::unpaired;
  make_room(kept.memory);
}

void TlsReplay::keep_key(const RequestSample& request, const KeySample& key) {
  if (request.repeated || gathered_.empty()) return;
  const std::size_t memory = sizeof(Key) + key.captured.size();
  gathered_.back().keys.push_back({key, std::string(key.captured)});
  gathered_.back().memory += memory;
  make_room(memory);
}

void TlsReplay::make_room(std::size_t more) {
  for (gathered_memory_ += more; gathered_memory_ > kMostMemory; gathered_.pop_front())
    gathered_memory_ -= gathered_.front().memory;
}

void TlsReplay::renew(std::uint64_t wire_bytes) {
  if (wire_bytes == 0) return;
  replayed_ = std::exchange(gathered_, {});
  gathered_memory_ = next_ = 0;
  requests_per_byte_ = std::exchange(requests_seen_, 0) / static_cast<double>(wire_bytes);
  // Aim at using each request once, so that the confidence bounds hold.
  const double expected = std::exchange(bytes_replayed_, 0) * requests_per_byte_;
  const double weight = expected > 0 && !replayed_.empty()
                            ? expected / static_cast<double>(replayed_.size())
                            : kFirstWeight;
  weight_ = static_cast<std::uint32_t>(std::clamp(std::ceil(weight), 1.0, kHeaviestWeight));
}

bool TlsReplay::stand_in_for(std::uint64_t wire_bytes, SampleSink& sink) {
  if (replayed_.empty()) return false;
  bytes_replayed_ += static_cast<double>(wire_bytes);
  owed_ += static_cast<double>(wire_bytes) * requests_per_byte_;
  while (owed_ >= weight_) {
    owed_ -= weight_;
    Request& request = replayed_[next_];
    request.sample.weight = weight_;
    request.sample.client_name = request.client_name;
    sink.take_request(request.sample);
    for (Key& key : request.keys) {
      key.sample.captured = key.bytes;
      sink.take_key(request.sample, key.sample);
    }
    next_ = (next_ + 1) % replayed_.size();
    if (next_ == 0 && weight_ < kHeaviestWeight) weight_ *= 2;  // a second use tells nothing new
  }
  return true;
}

}  // namespace hotkeyd
