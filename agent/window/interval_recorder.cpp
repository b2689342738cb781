#include "window/interval_recorder.hpp"

#include <absl/hash/hash.h>

#include <utility>

#include "window/hash_slot.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kKeysToLearnFrom = 512;  // in each interval
// A server that is stuck for less still serves most of an interval's requests within it.
constexpr double kStandstillSeconds = 0.25;

}  // namespace

void IntervalRecorder::take_request(const RequestSample& request) {
  ServerTally& server = interval_.server;
  const double weight = request.weight;
  server.pairing.add(request);
  server.bytes_out += weight * request.bytes_out;
  if (request.repeated) return;
  server.commands += weight;
  server.sampled_commands += 1;
  server.bytes_in += weight * request.bytes_in;

  const auto name_command = [&](Counted& row) { row.name = request.command->name; };
  const auto name_client = [&](Counted& row) { row.name = to_string(request.client); };
  const auto command_id = reinterpret_cast<std::uintptr_t>(request.command);
  interval_.rankings[kCommands].at(command_id, name_command).count += weight;
  interval_.rankings[kClients].at(absl::HashOf(request.client), name_client).count += weight;
}

void IntervalRecorder::take_key(const RequestSample& request, const KeySample& key) {
  if (!request.repeated) interval_.server.accesses += request.weight;
  const auto name = [&](Tally& row) {
    row.name = {std::string(key.captured.substr(0, KeyName::kWholeBytes)), key.length, row.id};
    row.slot = hash_slot(key.captured, key.length);
  };
  const auto evicted = [&](Tally& row) { add_to_groups(row); };
  interval_.keys.at(key_id(key.captured, key.length), name, evicted).add(request, key);
}

// Every key comes here once, when it leaves the table, so groups also count keys too light to keep.
void IntervalRecorder::add_to_groups(Tally& key) {
  if (key.count() == 0) return;
  const std::string_view pattern = patterns_.pattern_of(key.name);
  const auto name = [&](Counted& row) { row.name = pattern; };
  key.pattern_id = absl::HashOf(pattern);
  interval_.rankings[kPatterns].at(key.pattern_id, name).count += key.count();
  if (key.slot) interval_.rankings[kSlots].at(*key.slot, [](Counted&) {}).count += key.count();
}

const Observations& IntervalRecorder::tick(const Vitals& vitals) {
  ServerTally& server = interval_.server;
  server.seconds += vitals.seconds;
  server.cpu_seconds += vitals.cpu_seconds;
  sample_weight_ = std::max(sample_weight_, vitals.sample_weight);
  stood_still_ |= vitals.stuck_seconds >= kStandstillSeconds;

  observations_.conditions = {
      .seconds = vitals.seconds,
      .accesses = server.accesses - std::exchange(accesses_at_tick_, server.accesses)};
  observations_.subjects.clear();
  if (observations_.conditions.accesses == 0) return observations_;
  for (Tally& key : interval_.keys.rows())
    if (const auto news = key.take_news()) observations_.subjects.push_back({&key, *news});
  return observations_;
}

const Observations& IntervalRecorder::close() {
  const ServerTally& server = interval_.server;
  const Blindness& blindness = server.blindness;
  observations_.conditions = {
      .seconds = server.seconds,
      .accesses = server.accesses,
      .clients = interval_.rankings[kClients].rows().size(),
      .sample_weight = sample_weight_,
      .lost_requests = static_cast<double>(blindness.lost_samples),
      .unread_bytes = static_cast<double>(blindness.unparsed_bytes + blindness.encrypted_bytes),
      .hidden = stood_still_ || blindness.paused_seconds > 0};

  const auto keys = interval_.keys.rows();
  const std::size_t stride = 1 + (keys.size() / kKeysToLearnFrom);
  for (std::size_t i = intervals_closed_++ % stride; i < keys.size(); i += stride)
    patterns_.learn(keys[i].name);
  for (Tally& key : keys) add_to_groups(key);

  observations_.subjects.clear();
  for (const Tally& key : keys) {
    const Counted* pattern = interval_.rankings[kPatterns].find(key.pattern_id);
    const Counted* slot = key.slot ? interval_.rankings[kSlots].find(*key.slot) : nullptr;
    observations_.subjects.push_back({.tally = &key,
                                      .volume = key.volume(),
                                      .pattern = pattern ? pattern->name : std::string_view(),
                                      .slot_count = slot ? slot->count : 0});
  }
  return observations_;
}

void IntervalRecorder::reopen() {
  if (observations_.subjects.size() < observations_.subjects.capacity() / 8)
    observations_.subjects.shrink_to_fit();
  interval_.clear();
  accesses_at_tick_ = 0;
  sample_weight_ = 1;
  stood_still_ = false;
}

}  // namespace hotkeyd
