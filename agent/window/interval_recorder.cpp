#include "window/interval_recorder.hpp"

#include <absl/hash/hash.h>

#include <utility>

#include "window/hash_slot.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kKeysToLearnFrom = 512;  // in each interval
// A server that is stuck for less still serves most of an interval's requests within it.
constexpr double kStandstillSeconds = 0.25;
constexpr double kMeasurableSeconds = 0.02;  // of CPU: a handful of samples

}  // namespace

void IntervalRecorder::take_request(const RequestSample& request) {
  ServerTally& server = interval_.server;
  const double weight = request.full_weight();
  server.pairing.add(request);
  if (!request.command->blocks) owes_replies_ = request.pairing == Pairing::waiting;
  server.bytes_out += weight * request.bytes_out;
  if (request.repeated) return;
  server.commands += weight;
  server.sampled_commands += 1;
  server.bytes_in += weight * request.bytes_in;

  command_row(request.command).count += weight;
  client_row(request.client).count += weight;
}

void IntervalRecorder::take_key(const RequestSample& request, const KeySample& key) {
  if (!request.repeated) interval_.server.accesses += request.full_weight();
  key_tally(key.captured, key.length).add(request, key);
}

void IntervalRecorder::take_cpu(const CpuSample& sample) {
  interval_.server.cpu_parts[sample.part] += sample.seconds;
  if (is_background(sample.part))
    cause_tally(Kind::background, make_key_name(kCpuPartNames[sample.part])).add(sample);

  std::optional<StallTimer::Holder> holder;
  if (sample.command) holder = charge_command(sample);
  const auto stall = stall_timer_.take(sample, holder ? &*holder : nullptr);
  if (!stall) return;
  const auto& [kind, name] = stall->holder;
  const auto fill = [&](Tally& row) { row.name = stall->holder.name; };
  (kind == Kind::key ? interval_.keys.at(name.id, fill) : cause_tally(kind, name))
      .add_stall(sample, stall->onset);
}

// Returns the subject that answers for it.
StallTimer::Holder IntervalRecorder::charge_command(const CpuSample& sample) {
  interval_.server.command_seconds += sample.seconds;
  command_row(sample.command).cpu_seconds += sample.seconds;
  if (sample.client) client_row(*sample.client).cpu_seconds += sample.seconds;
  if (sample.key) {
    Tally& key = key_tally(sample.key->captured, sample.key->length);
    key.add(sample);
    if (!sample.is_script) return {Kind::key, key.name};
  }

  std::string name = sample.command->name;
  if (!sample.label.empty())
    name = sample.is_script ? sample.label : name + ' ' + globs_.name_of(sample.label);
  StallTimer::Holder holder{sample.is_script ? Kind::script : Kind::command, make_key_name(name)};
  cause_tally(holder.kind, holder.name).add(sample);
  return holder;
}

Counted& IntervalRecorder::command_row(const Command* command) {
  const auto name = [&](Counted& row) { row.name = command->name; };
  return interval_.rankings[kCommands].at(reinterpret_cast<std::uintptr_t>(command), name);
}

Counted& IntervalRecorder::client_row(const ClientAddress& client) {
  const auto name = [&](Counted& row) { row.name = to_string(client); };
  return interval_.rankings[kClients].at(absl::HashOf(client), name);
}

Tally& IntervalRecorder::key_tally(std::string_view captured, std::uint32_t length) {
  const auto name = [&](Tally& row) {
    row.name = {std::string(captured.substr(0, KeyName::kWholeBytes)), length, row.id};
    row.slot = hash_slot(captured, length);
  };
  const auto evicted = [&](Tally& row) { add_to_groups(row); };
  return interval_.keys.at(key_id(captured, length), name, evicted);
}

Tally& IntervalRecorder::cause_tally(Kind kind, const KeyName& name) {
  return interval_.causes.at(absl::HashOf(kind, name.id), [&](Tally& row) {
    row.kind = kind;
    row.name = name;
  });
}

// Every key comes here once, when it leaves the table, so groups also count keys too light to keep.
void IntervalRecorder::add_to_groups(Tally& key) {
  if (key.count() == 0 && key.cpu_seconds() == 0) return;
  const std::string_view pattern = patterns_.pattern_of(key.name);
  const auto name = [&](Counted& row) { row.name = pattern; };
  key.pattern_id = absl::HashOf(pattern);
  Counted& row = interval_.rankings[kPatterns].at(key.pattern_id, name);
  row.count += key.count();
  row.cpu_seconds += key.cpu_seconds();
  if (key.slot && key.count() > 0)
    interval_.rankings[kSlots].at(*key.slot, [](Counted&) {}).count += key.count();
}

const Observations& IntervalRecorder::tick(const Vitals& vitals) {
  ServerTally& server = interval_.server;
  server.seconds += vitals.seconds;
  server.cpu_seconds += vitals.cpu_seconds;
  server.pushed_bytes += vitals.pushed_bytes;
  server.main_thread_seconds += vitals.main_thread_seconds;
  sample_weight_ = std::max(sample_weight_, vitals.sample_weight);
  stood_still_ |= vitals.stuck_seconds >= kStandstillSeconds;

  observations_.conditions = {
      .seconds = vitals.seconds,
      .accesses = server.accesses - std::exchange(accesses_at_tick_, server.accesses)};
  observations_.subjects.clear();
  for (Tally& key :
       observations_.conditions.accesses > 0 ? interval_.keys.rows() : std::span<Tally>()) {
    const auto news = key.take_news();
    if (news) observations_.subjects.push_back({&key, *news});
    if (news && vitals.look_seconds > 0) look_spread_.widen(key, *news, vitals.look_seconds);
  }
  if (vitals.look_seconds > 0) look_spread_.end_look();
  return observations_;
}

const Observations& IntervalRecorder::close() {
  const ServerTally& server = interval_.server;
  const Blindness& blindness = server.blindness;
  const CpuParts& parts = server.cpu_parts;
  const double overhead =
      parts[kNetwork] + parts[kTls] + parts[kCommandsPart] - server.command_seconds;
  if (overhead >= kMeasurableSeconds && server.commands > 0 &&
      server.coverage().encrypted_bytes == 0)
    request_seconds_ += (overhead / server.commands - request_seconds_) / 4;
  observations_.conditions = {
      .seconds = server.seconds,
      .accesses = server.accesses,
      .clients = interval_.rankings[kClients].rows().size(),
      .request_seconds = request_seconds_,
      .sample_weight = sample_weight_,
      .lost_requests = static_cast<double>(blindness.lost_samples),
      .unread_bytes = static_cast<double>(blindness.unparsed_bytes + blindness.encrypted_bytes) +
                      (blindness.missed_share(server.seconds) * blindness.truth.bytes_in),
      .paused = blindness.paused_seconds + blindness.unprobed_seconds > 0,
      .stood_still = stood_still_ || owes_replies_};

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
  observations_.causes.clear();
  for (const Tally& cause : interval_.causes.rows())
    observations_.causes.push_back({&cause, cause.volume()});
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
