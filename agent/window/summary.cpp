#include "window/summary.hpp"

namespace hotkeyd {

void ServerTally::add(const Blindness& more) {
  blindness.lost_samples += more.lost_samples;
  blindness.unparsed_bytes += more.unparsed_bytes;
  blindness.unparsed_commands += more.unparsed_commands;
  blindness.unprobed_seconds += more.unprobed_seconds;
  blindness.truth.add(more.truth);
  blindness.estimate.add(more.estimate);
  blindness.encrypted_bytes += more.encrypted_bytes;
  blindness.paused_seconds += more.paused_seconds;
}

void ServerTally::merge(const ServerTally& other) {
  seconds += other.seconds;
  cpu_seconds += other.cpu_seconds;
  main_thread_seconds += other.main_thread_seconds;
  for (std::size_t part = 0; part < cpu_parts.size(); ++part)
    cpu_parts[part] += other.cpu_parts[part];
  command_seconds += other.command_seconds;
  commands += other.commands;
  sampled_commands += other.sampled_commands;
  accesses += other.accesses;
  bytes_in += other.bytes_in;
  bytes_out += other.bytes_out;
  pushed_bytes += other.pushed_bytes;
  pairing.merge(other.pairing);
  add(other.blindness);
}

Coverage ServerTally::coverage() const {
  return {.sample_ratio = commands > 0 ? sampled_commands / commands : 1,
          .parsed_bytes = bytes_in,
          .lost_samples = static_cast<double>(blindness.lost_samples),
          .unparsed_bytes = static_cast<double>(blindness.unparsed_bytes),
          .unpaired_replies = pairing.unpaired,
          .encrypted_bytes = static_cast<double>(blindness.encrypted_bytes),
          .paused_seconds = blindness.paused_seconds,
          .unparsed_commands = static_cast<double>(blindness.unparsed_commands),
          .unprobed_seconds = blindness.unprobed_seconds,
          .missed_share = blindness.missed_share(seconds)};
}

void merge_into(TopTable<Counted>& table, std::span<const Counted> rows) {
  for (const Counted& row : rows) {
    Counted& sum = table.at(row.id, [&](Counted& added) { added.name = row.name; });
    sum.count += row.count;
    sum.cpu_seconds += row.cpu_seconds;
  }
}

void Summary::merge(const Summary& other) {
  server.merge(other.server);
  for (const Tally& key : other.keys.rows()) keys.at(key.id, [](Tally&) {}).merge(key);
  for (std::size_t i = 0; i < kRankings; ++i) merge_into(rankings[i], other.rankings[i].rows());
}

void Summary::clear() {
  server = {};
  keys.clear();
  causes.clear();
  for (TopTable<Counted>& ranking : rankings) ranking.clear();
}

}  // namespace hotkeyd
