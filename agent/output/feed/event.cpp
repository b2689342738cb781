#include "output/feed/event.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>
#include <random>

#include "output/report/figures.hpp"

namespace hotkeyd::feed {

Sighting sighting_of(const std::string& server, const KeyView& key) {
  return {.server = server,
          .key = key.name,
          .verdict = key.verdict,
          .write_ratio = ratio(key.writes, key.count),
          .miss_ratio = ratio(key.misses, key.lookups),
          .advice = key.advice};
}

Sender this_sender() {
  utsname system{};
  uname(&system);
  std::random_device random;
  return {fmt::format("{:08x}{:08x}", random(), random()), escape(system.nodename)};
}

std::string event_json(const Event& event, const Sender& sender) {
  using Json = nlohmann::ordered_json;
  const Sighting& seen = event.sighting;
  Json object;
  object["schema"] = 1;
  object["event"] = event.kind;
  object["time"] = rfc3339(event.time);
  object["agent"] = sender.agent;
  object["host"] = sender.host;
  object["server"] = seen.server;
  object["key"] = display(seen.key, Naming::real);
  object["key_base64"] = seen.key.whole() ? Json(absl::Base64Escape(seen.key.head)) : Json();
  object["reasons"] = Json::array();
  for (const Reason reason : seen.verdict.reasons) object["reasons"].push_back(name_of(reason));
  object["score"] = seen.verdict.score;
  object["qps"] = seen.verdict.qps;
  object["bytes_per_second"] = seen.verdict.bytes_per_second;
  object["write_ratio"] = seen.write_ratio;
  object["miss_ratio"] = seen.miss_ratio;
  object["onset"] = rfc3339(seen.verdict.onset);
  object["advice"] = seen.advice;
  return object.dump();
}

}  // namespace hotkeyd::feed
