#include "window/interval_recorder.hpp"

#include <absl/hash/hash.h>

#include <utility>

#include "window/hash_slot.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kKeysToLearnFrom = 512;  // in each interval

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
  const auto name = [&](KeyTally& row) {
    row.name = {std::string(key.captured.substr(0, KeyName::kWholeBytes)), key.length, row.id};
    row.slot = hash_slot(key.captured, key.length);
  };
  const auto evicted = [&](const KeyTally& row) { add_to_groups(row); };
  interval_.keys.at(key_id(key.captured, key.length), name, evicted).add(request, key);
}

// Every key comes here once, when it leaves the table, so groups also count keys too light to keep.
void IntervalRecorder::add_to_groups(const KeyTally& key) {
  if (key.count() == 0) return;
  const std::string_view pattern = patterns_.pattern_of(key.name);
  const auto name = [&](Counted& row) { row.name = pattern; };
  interval_.rankings[kPatterns].at(absl::HashOf(pattern), name).count += key.count();
  if (key.slot) interval_.rankings[kSlots].at(*key.slot, [](Counted&) {}).count += key.count();
}

const Observations& IntervalRecorder::tick(double seconds, double cpu_seconds) {
  interval_.server.seconds += seconds;
  interval_.server.cpu_seconds += cpu_seconds;
  observations_.seconds = seconds;
  observations_.accesses =
      interval_.server.accesses - std::exchange(accesses_at_tick_, interval_.server.accesses);
  observations_.keys.clear();
  if (observations_.accesses == 0) return observations_;
  for (KeyTally& key : interval_.keys.rows())
    if (const auto news = key.take_news()) observations_.keys.push_back({&key.name, *news});
  return observations_;
}

const Observations& IntervalRecorder::close() {
  observations_.seconds = interval_.server.seconds;
  observations_.accesses = interval_.server.accesses;
  observations_.keys.clear();
  const auto keys = interval_.keys.rows();
  const std::size_t stride = 1 + (keys.size() / kKeysToLearnFrom);
  for (std::size_t i = intervals_closed_++ % stride; i < keys.size(); i += stride)
    patterns_.learn(keys[i].name);
  for (const KeyTally& key : keys) {
    add_to_groups(key);
    observations_.keys.push_back({&key.name, key.volume()});
  }
  return observations_;
}

void IntervalRecorder::reopen() {
  if (observations_.keys.size() < observations_.keys.capacity() / 8)
    observations_.keys.shrink_to_fit();
  interval_.clear();
  accesses_at_tick_ = 0;
}

}  // namespace hotkeyd
