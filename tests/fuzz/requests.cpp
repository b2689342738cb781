// The request parser, and the decoder behind it.
#include <algorithm>
#include <array>

#include "fuzz/streams.hpp"

namespace hotkeyd::fuzz {
namespace {

struct Reading {
  std::vector<SeenRequest> requests;
  bool whole = false;
};

Reading read_all(const std::vector<std::string_view>& reads) {
  NativeAgent agent;
  NativeConnection connection(agent);
  // Only a connection's first read is tested for TLS and the cluster bus, and by its size.
  connection.read(array({"ping"}));
  for (const std::string_view read : reads) connection.read(read);
  agent.drain();
  std::erase_if(agent.requests, [](const SeenRequest& request) { return request.repeated; });
  return {std::move(agent.requests), connection.losses().unparsed_bytes == 0};
}

// After a malformed request the parser starts afresh at a later read, so a split may find more.
void any_split_gives_the_same_samples(const Input& input) {
  const Reading once = read_all({input.bytes});
  Reading split = read_all(Traffic(input.seed).split(input.bytes));
  require(once.whole == split.whole, "a split does not change what is malformed");
  if (!once.whole && split.requests.size() > once.requests.size())
    split.requests.resize(once.requests.size());
  require(std::ranges::equal(once.requests, split.requests, same_request),
          "any split gives the same requests");
}

void gaps_do_no_harm(const Input& input) {
  play_roughly({std::string(input.bytes), repeat("+OK\r\n", input.variant % 8)}, input.seed);
}

void keys_are_true_and_values_stay_private(const Input& input) {
  std::string key(input.bytes);
  std::erase(key, kMarker);
  std::vector<TrueRequest> truth{
      {"set", {key}, array({"set", key, std::string(input.variant, kMarker)})}};
  Exchange exchange{truth[0].wire, "+OK\r\n"};
  Traffic traffic(input.seed);
  for (int i = 0; i < 4; ++i) {
    exchange.requests += traffic.filler();
    exchange.requests += truth.emplace_back(traffic.request()).wire;
    exchange.replies += "+OK\r\n";
  }
  const auto is_true = [](const SeenRequest& seen, const TrueRequest& sent) {
    return seen.command->name == sent.command && seen.bytes_in == sent.wire.size() &&
           std::ranges::equal(seen.keys, sent.keys, [](const SeenKey& got, std::string_view name) {
             return got.length == name.size() && got.captured == name.substr(0, HK_MAX_KEY_BYTES);
           });
  };
  require(std::ranges::equal(play_privately(exchange, input.seed), truth, is_true),
          "the samples are the requests that were sent");
}

constexpr std::array kProperties{any_split_gives_the_same_samples, gaps_do_no_harm,
                                 keys_are_true_and_values_stay_private};

}  // namespace

void check(const Input& input) { kProperties[input.property % kProperties.size()](input); }

std::vector<std::string> seeds() {
  Words streams{array({"client", "reply", "off"}) + "SELECT 1\r\nCLIENT REPLY ON\r\n",
                "MULTI\r\nCLIENT SETNAME a\r\nMGET a b\r\nEXEC\r\nRESET\r\n",
                "subscribe a\r\npsync ? -1\r\n", repeat(array({"get", std::string(90, 'k')}), 50)};
  Traffic traffic(1);
  while (streams.size() < 60) {
    std::string wire = traffic.request().wire;
    wire += traffic.request().wire;
    if (wire.size() < 400) streams.push_back(wire);
  }
  std::vector<std::string> inputs;
  for (const std::string& stream : streams)
    for (std::size_t property = 0; property < kProperties.size(); ++property)
      inputs.push_back(make_input(property, 2, stream));
  return inputs;
}

}  // namespace hotkeyd::fuzz
