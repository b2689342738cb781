#include "window/slot_recorder.hpp"

#include <absl/hash/hash.h>

#include <utility>

namespace hotkeyd {

void SlotRecorder::take_request(const RequestSample& request) {
  ServerTally& server = slot_.server;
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
  slot_.rankings[kCommands].at(command_id, name_command).count += weight;
  slot_.rankings[kClients].at(absl::HashOf(request.client), name_client).count += weight;
}

void SlotRecorder::take_key(const RequestSample& request, const KeySample& key) {
  if (!request.repeated) slot_.server.accesses += request.weight;
  const auto name = [&](KeyTally& row) { row.name = make_key_name(key.captured, key.length); };
  slot_.keys.at(key_id(key.captured, key.length), name).add(request, key);
}

const Observations& SlotRecorder::tick(double seconds, double cpu_seconds) {
  slot_.server.seconds += seconds;
  slot_.server.cpu_seconds += cpu_seconds;
  observations_.seconds = seconds;
  observations_.accesses =
      slot_.server.accesses - std::exchange(accesses_at_tick_, slot_.server.accesses);
  observations_.keys.clear();
  if (observations_.accesses == 0) return observations_;
  for (KeyTally& key : slot_.keys.rows())
    if (const auto news = key.take_news()) observations_.keys.push_back({&key.name, *news});
  return observations_;
}

const Observations& SlotRecorder::close() {
  observations_.seconds = slot_.server.seconds;
  observations_.accesses = slot_.server.accesses;
  observations_.keys.clear();
  for (const KeyTally& key : slot_.keys.rows())
    observations_.keys.push_back({&key.name, key.measure()});
  return observations_;
}

void SlotRecorder::reopen() {
  if (observations_.keys.size() < observations_.keys.capacity() / 8) observations_.keys = {};
  slot_.clear();
  accesses_at_tick_ = 0;
}

}  // namespace hotkeyd
