#include "fuzz/streams.hpp"

#include <algorithm>

namespace hotkeyd::fuzz {
namespace {

constexpr char kOtherMarker = '\xB6';

struct Recording {
  std::vector<SeenRequest> requests;
  std::string ring;
};

// Splits depend on where kMarker is, so each piece is marked only after splitting.
Recording record(const Exchange& exchange, unsigned seed, char marker) {
  const auto marked = [&](std::string_view piece) {
    std::string bytes(piece);
    std::ranges::replace(bytes, kMarker, marker);
    return bytes;
  };
  Recording recording;
  Traffic traffic(seed);
  NativeAgent agent;
  NativeConnection connection(agent);
  connection.admit = [&](std::string_view chunk) {
    recording.ring += chunk;
    return true;
  };
  for (const std::string_view piece : traffic.split(exchange.requests))
    connection.read(marked(piece));
  for (const std::string_view piece : traffic.split(exchange.replies)) {
    const std::string bytes = marked(piece);
    const std::string_view view = bytes;
    const std::size_t cut = traffic.below(view.size());
    if (traffic.one_in(2))
      connection.write(view);
    else
      connection.writev({view.substr(0, cut), view.substr(cut)});
  }
  require(connection.losses().unparsed_bytes + agent.unparsed_bytes == 0,
          "well-formed traffic is parsed whole");
  recording.requests = std::move(agent.requests);
  return recording;
}

void require_sound(const SeenRequest& request) {
  require(request.weight > 0, "a sample stands for at least one request");
  std::uint64_t key_bytes = 0;
  for (const SeenKey& key : request.keys) {
    require(key.captured.size() == std::min<std::size_t>(key.length, HK_MAX_KEY_BYTES),
            "a key is captured whole, up to the limit");
    key_bytes += key.length;
  }
  require(key_bytes <= request.bytes_in, "keys fit in their request");
}

}  // namespace

// A number in a chunk may equal the marker by chance. Only a copied byte follows it when it
// changes.
std::vector<SeenRequest> play_privately(const Exchange& exchange, unsigned seed) {
  Recording one = record(exchange, seed, kMarker);
  const Recording other = record(exchange, seed, kOtherMarker);
  require(std::ranges::equal(one.ring, other.ring,
                             [](char a, char b) { return a != kMarker || b != kOtherMarker; }),
          "no byte of a value or password reaches the ring");
  return std::move(one.requests);
}

void play_roughly(const Exchange& exchange, unsigned seed) {
  Traffic traffic(seed);
  NativeAgent agent;
  NativeConnection connection(agent);
  const std::size_t odds = 3 + traffic.below(60);
  const std::uint32_t period = 1U << traffic.below(6);
  connection.admit = [&](std::string_view) { return !traffic.one_in(odds); };
  for (int round = 0; round < 3; ++round) {
    for (const std::string_view piece : traffic.split(exchange.requests)) {
      if (traffic.one_in(odds))
        connection.skip_read();
      else
        connection.read(piece, traffic.one_in(3) ? 0 : period);
      if (traffic.one_in(odds * 4)) agent.drain();
    }
    for (const std::string_view piece : traffic.split(exchange.replies)) {
      traffic.write_somehow(connection, piece);
      if (traffic.one_in(odds)) connection.read(array({"get", "k"}), period);
    }
  }
  agent.drain();
  std::ranges::for_each(agent.requests, require_sound);

  agent.requests.clear();
  NativeConnection healthy(agent);
  healthy.read(array({"get", "healthy"}));
  healthy.write("$-1\r\n");
  require(agent.requests.size() == 1 && keys_of(agent.requests[0]) == Words{"healthy"} &&
              agent.requests[0].keys[0].outcome == Outcome::miss,
          "one connection cannot harm the next");
}

bool same_request(const SeenRequest& one, const SeenRequest& other) {
  return one.command == other.command && one.bytes_in == other.bytes_in &&
         keys_of(one) == keys_of(other) &&
         std::ranges::equal(one.keys, other.keys, {}, &SeenKey::length, &SeenKey::length);
}

}  // namespace hotkeyd::fuzz
