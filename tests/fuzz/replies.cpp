// The reply parser, and the pairing of replies with requests.
#include <algorithm>
#include <array>

#include "fuzz/streams.hpp"

namespace hotkeyd::fuzz {
namespace {

// The variant picks the requests that the input answers. These replies are the seeds.
const std::vector<Exchange>& exchanges() {
  static const std::vector<Exchange> all{
      {array({"get", "a"}), bulk("value")},
      {array({"mget", "a", "b", "c"}), "*3\r\n$-1\r\n>1\r\n:1\r\n_\r\n" + bulk("v")},
      {array({"ttl", "a"}) + array({"type", "b"}) + array({"hlen", "c"}), ":-2\r\n+none\r\n:0\r\n"},
      {array({"hgetall", "a"}) + array({"get", "b"}), "%0\r\n-MOVED 1 a:1\r\n"},
      {array({"select", "3"}) + array({"blpop", "a", "b", "0"}), "+OK\r\n*-1\r\n"},
      {array({"multi"}) + array({"get", "a"}) + array({"mget", "b", "c"}) + array({"exec"}),
       "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n!3\r\nERR\r\n*2\r\n_\r\n#t\r\n"}};
  return all;
}

const std::string& requests_for(const Input& input) {
  return exchanges()[input.variant % exchanges().size()].requests;
}

bool same_answer(const SeenRequest& one, const SeenRequest& other) {
  return same_request(one, other) && one.pairing == other.pairing &&
         one.bytes_out == other.bytes_out && one.database == other.database &&
         std::ranges::equal(one.keys, other.keys, [](const SeenKey& a, const SeenKey& b) {
           return a.outcome == b.outcome && a.bytes_out == b.bytes_out;
         });
}

void any_split_gives_the_same_samples(const Input& input) {
  NativeAgent once;
  NativeConnection whole(once);
  whole.read(requests_for(input));
  whole.write(input.bytes);
  NativeAgent split;
  NativeConnection pieces(split);
  pieces.read(requests_for(input));
  Traffic(input.seed).write_somehow(pieces, input.bytes);

  // Surplus bytes spoil the pairing only if they share a write with the last reply.
  if (once.requests.empty() || once.requests[0].pairing == Pairing::unpaired) return;
  require(std::ranges::equal(once.requests, split.requests, same_answer),
          "any split gives the same answers");
  std::uint64_t charged = 0;
  for (const SeenRequest& request : once.requests)
    for (const SeenKey& key : request.keys) charged += key.bytes_out;
  require(charged <= input.bytes.size(), "keys are charged no more than was written");
}

void gaps_do_no_harm(const Input& input) {
  play_roughly({requests_for(input), std::string(input.bytes)}, input.seed);
}

void answers_are_true_and_values_stay_private(const Input& input) {
  Traffic traffic(input.seed);
  const Words replies{traffic.reply(), bulk(std::string(input.bytes)), "_\r\n",
                      "-ERR " + std::string(input.variant, kMarker) + "\r\n"};
  constexpr std::array kOutcomes{Outcome::hit, Outcome::hit, Outcome::miss, Outcome::error};
  Exchange exchange{repeat(array({"get", "k"}), replies.size()), ""};
  for (const std::string& reply : replies) {
    if (traffic.one_in(4)) exchange.replies += traffic.aside();
    exchange.replies += reply;
  }
  const std::vector<SeenRequest> seen = play_privately(exchange, input.seed);
  require(seen.size() == replies.size(), "every answered request is reported");
  for (std::size_t i = 0; i < seen.size(); ++i)
    require(seen[i].keys.at(0).outcome == kOutcomes.at(i) && seen[i].bytes_out == replies[i].size(),
            "each request gets its own reply's outcome and size");
}

constexpr std::array kProperties{any_split_gives_the_same_samples, gaps_do_no_harm,
                                 answers_are_true_and_values_stay_private};

}  // namespace

void check(const Input& input) { kProperties[input.property % kProperties.size()](input); }

std::vector<std::string> seeds() {
  std::vector<std::string> inputs;
  Traffic traffic(1);
  for (std::size_t property = 0; property < kProperties.size(); ++property) {
    for (std::size_t variant = 0; variant < exchanges().size(); ++variant)
      inputs.push_back(make_input(property, variant, exchanges()[variant].replies));
    for (int i = 0; i < 30; ++i) {
      std::string wire = traffic.one_in(3) ? traffic.aside() : "";
      wire += traffic.reply();
      if (wire.size() < 400) inputs.push_back(make_input(property, 0, wire));
    }
  }
  return inputs;
}

}  // namespace hotkeyd::fuzz
