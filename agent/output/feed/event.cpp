#include "output/feed/event.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <random>

#include "output/report/spell_json.hpp"

namespace hotkeyd::feed {

Sender this_sender() {
  utsname system{};
  uname(&system);
  std::random_device random;
  return {fmt::format("{:08x}{:08x}", random(), random()), escape(system.nodename)};
}

std::string event_json(const Event& event, const Sender& sender) {
  const Sighting& seen = event.sighting;
  const Spell& spell = *seen.spell;
  Json object;
  object["schema"] = 1;
  object["event"] = event.kind;
  object["time"] = rfc3339(event.time);
  object["agent"] = sender.agent;
  object["host"] = sender.host;
  object["server"] = seen.server;
  object["status"] = name_of(seen.status);
  object["rank"] = or_null(seen.rank);
  add_subject(object, spell.kind, spell.name, Naming::real);
  object["key_base64"] = seen.is_whole_key() ? Json(absl::Base64Escape(spell.name.head)) : Json();
  object["reasons"] = reasons_json(spell.reasons);
  object["score"] = spell.score;
  add_rates(object, "", spell.kind, spell.rates);
  object["stall_seconds"] = spell.stall_seconds;
  object["write_ratio"] = ratio(spell.traffic.writes, spell.traffic.count);
  object["miss_ratio"] = ratio(spell.traffic.misses, spell.traffic.lookups);
  object["onset"] = rfc3339(spell.onset);
  object["advice"] = spell.advice;
  return object.dump();
}

}  // namespace hotkeyd::feed
