#include "decode/decoder.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace hotkeyd {
namespace {

constexpr std::uint64_t kMillisecond = 1'000'000;
constexpr std::uint64_t kCountAfter = 100 * kMillisecond;
constexpr std::uint64_t kUnansweredAfter = 1'000 * kMillisecond;
constexpr std::uint64_t kGiveUpAfter = 30'000 * kMillisecond;
constexpr std::size_t kMostSpares = 64;
constexpr std::size_t kLargestSpare = 16 << 10;

bool blocks(const Backlog::Request& request) { return entry_of(request).command.blocks; }

}  // namespace

void Decoder::take_chunk(std::span<const std::byte> chunk) {
  hk_chunk header{};
  std::memcpy(&header, chunk.data(), sizeof(header));
  Connection& connection = connection_for(header);
  const auto has = [&](int flags) { return (header.flags & flags) != 0; };

  if (has(HK_CHUNK_FIRST_BYTE | HK_CHUNK_AFTER_GAP)) {
    break_off(connection);
    connection.believed = connection.out_of_step = false;
    if (has(HK_CHUNK_FIRST_BYTE)) connection.client.database = 0;
  } else if (header.sequence != connection.next_sequence) {
    break_off(connection);
    connection.out_of_step = true;
  }
  connection.next_sequence = header.sequence + 1;
  connection.closed = has(HK_CHUNK_CLOSED);
  if (!has(HK_CHUNK_REPLIES)) connection.draw = header.draw;
  // A write alone proves little: under pipelining, earlier replies go out while a value comes in.
  if (!has(HK_CHUNK_REPLIES)) connection.aligned = has(HK_CHUNK_ALIGNED);
  if (has(HK_CHUNK_POSITION_KNOWN) || (has(HK_CHUNK_REPLIES) && connection.aligned))
    connection.believed = true;

  Conversation& conversation = *connection.conversation;
  if (!(connection.out_of_step && has(HK_CHUNK_REPLIES)))
    conversation.decode(chunk.subspan(sizeof(header)), header.time_ns);

  if (has(HK_CHUNK_MALFORMED))
    discard(connection);
  else if (has(HK_CHUNK_CLOSED))
    close(connection);
  else if (has(HK_CHUNK_UNPAIRED) || connection.out_of_step)
    give_up(connection);
  else if (has(HK_CHUNK_SETTLED))
    conversation.settle(context_of(connection));
  if (has(HK_CHUNK_SETTLED | HK_CHUNK_UNPAIRED)) connection.out_of_step = false;

  update_accounts(header.connection, connection);
  if (has(HK_CHUNK_CLOSED)) connections_.erase(header.connection);
  if (waiting_bytes_ > most_waiting_bytes_) shed_waiting_bytes();
}

Decoder::Connection& Decoder::connection_for(const hk_chunk& header) {
  if (connections_.size() >= kMostConnections) forget_old_connections();
  const auto [place, added] = connections_.try_emplace(header.connection);
  Connection& connection = place->second;
  if (added) connection.next_sequence = header.sequence;
  connection.client.pid = static_cast<int>(header.pid);
  std::ranges::copy(header.address, connection.client.address.begin());
  connection.client.decrypted |= header.decrypted != 0;
  connection.last_seen_ns = header.time_ns;
  if (!connection.conversation) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Conversation>());
    connection.conversation = std::move(spare_.back());
    spare_.pop_back();
  }
  return connection;
}

Conversation::Context Decoder::context_of(Connection& connection) {
  return {connection.client, sink_, connection.draw, connection.closed};
}

// Requests found after a gap are believed once the server answers, or if it is not meant to yet.
bool Decoder::believes(const Connection& connection) {
  const auto waiting = connection.conversation->waiting();
  return connection.believed || (connection.aligned && std::ranges::any_of(waiting, blocks)) ||
         std::ranges::all_of(waiting, is_silent);
}

void Decoder::give_up(Connection& connection) {
  if (believes(connection))
    connection.conversation->give_up(context_of(connection));
  else
    discard(connection);
}

void Decoder::discard(Connection& connection) {
  const Blindness dropped = connection.conversation->discard();
  if (dropped.unparsed_bytes != 0) sink_.take_blindness(connection.client.pid, dropped);
}

// What follows does not continue what came before, and may follow an unseen SELECT.
void Decoder::break_off(Connection& connection) {
  close(connection);
  connection.client.database.reset();
}

void Decoder::close(Connection& connection) {
  if (connection.conversation->empty()) return;
  give_up(connection);
  discard(connection);  // a request that never ended
}

// Keeps the memory accounts, and lends out conversations only to connections that need one.
void Decoder::update_accounts(std::uint64_t id, Connection& connection) {
  const bool waited = connection.counted_bytes != 0;
  waiting_bytes_ -= connection.counted_bytes;
  connection.counted_bytes = 0;
  const std::size_t memory = connection.conversation->memory();
  if (connection.conversation->empty()) {
    if (waited) waiting_.erase(id);
    if (spare_.size() < kMostSpares && memory <= kLargestSpare)
      spare_.push_back(std::move(connection.conversation));
    connection.conversation.reset();
    return;
  }
  if (!waited) waiting_.insert(id);
  connection.counted_bytes = static_cast<std::uint32_t>(memory);
  waiting_bytes_ += memory;
}

void Decoder::age(Connection& connection, std::uint64_t now_ns, bool final) {
  Conversation& conversation = *connection.conversation;
  const auto waiting = conversation.waiting();
  if (waiting.empty()) return;
  const std::uint64_t since = waiting.front().time_ns;
  const bool late = since + kCountAfter < now_ns;
  if (!late && !final) return;

  bool hopeless = final ? late : since + kGiveUpAfter < now_ns;
  if (believes(connection)) {
    conversation.count_early(context_of(connection));
    hopeless = hopeless && std::ranges::none_of(waiting, blocks);
  } else if (since + kUnansweredAfter < waiting.back().time_ns) {
    hopeless = true;  // the server reads on, so it is not merely stuck in a slow command
  }
  if (!hopeless) return;
  give_up(connection);
  connection.out_of_step = true;
}

void Decoder::expire(std::uint64_t now_ns) {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const std::uint64_t id = *next++;  // update_accounts() may erase it
    Connection& connection = connections_.at(id);
    age(connection, now_ns, false);
    update_accounts(id, connection);
  }
}

bool Decoder::awaits_anything() const {
  return std::ranges::any_of(waiting_, [&](std::uint64_t id) {
    return std::ranges::none_of(connections_.at(id).conversation->waiting(), blocks);
  });
}

void Decoder::end_look() {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const std::uint64_t id = *next++;
    Connection& connection = connections_.at(id);
    connection.believed |= connection.aligned;  // it is not the server's fault that no write came
    close(connection);
    update_accounts(id, connection);
  }
}

void Decoder::finish(std::uint64_t now_ns) {
  for (const std::uint64_t id : waiting_) age(connections_.at(id), now_ns, true);
}

// The largest backlogs lose their pairing first. A single request that is too large loses its keys.
void Decoder::shed_waiting_bytes() {
  std::vector<std::uint64_t> ids(waiting_.begin(), waiting_.end());
  std::ranges::sort(ids, std::greater{},
                    [&](std::uint64_t id) { return connections_.at(id).counted_bytes; });
  for (const std::uint64_t id : ids) {
    if (waiting_bytes_ <= most_waiting_bytes_ / 2) break;
    Connection& connection = connections_.at(id);
    if (connection.conversation->waiting().empty())
      close(connection);
    else
      give_up(connection);
    connection.conversation->shrink();
    connection.out_of_step = true;
    update_accounts(id, connection);
  }
}

void Decoder::forget_old_connections() {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> by_age;
  by_age.reserve(connections_.size());
  for (const auto& [id, connection] : connections_)
    by_age.emplace_back(connection.last_seen_ns, id);
  const auto kept = by_age.begin() + (std::ssize(by_age) / 4);
  std::ranges::nth_element(by_age, kept);
  for (const auto& [last_seen, id] : std::span(by_age.begin(), kept)) {
    if (Connection& connection = connections_.at(id); connection.conversation) {
      close(connection);
      update_accounts(id, connection);
    }
    connections_.erase(id);
  }
}

}  // namespace hotkeyd
