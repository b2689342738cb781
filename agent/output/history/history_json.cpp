#include <nlohmann/json.hpp>

#include "output/figures.hpp"
#include "output/history/history_reader.hpp"
#include "output/history/key_summary.hpp"

namespace hotkeyd {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kJsonSchema = 1;

// What a spell and a summary have in common.
Json describe(const PastSpell& spell, double seconds, Naming naming) {
  Json object;
  object["server"] = spell.server;
  object["key"] = display(spell.key, naming);
  object["seconds"] = seconds;
  object["last_seen"] = rfc3339(spell.last_seen);
  object["peak_qps"] = spell.peak_qps;
  object["peak_bytes_per_second"] = spell.peak_bytes_per_second;
  object["reasons"] = Json::array();
  for (const Reason reason : spell.reasons) object["reasons"].push_back(name_of(reason));
  object["advice"] = spell.advice;
  return object;
}

std::string document(const char* name, Json list) {
  Json object;
  object["schema"] = kJsonSchema;
  object[name] = std::move(list);
  return object.dump(2) + '\n';
}

}  // namespace

std::string history_json(const std::vector<PastSpell>& spells, Naming naming) {
  Json list = Json::array();
  for (const PastSpell& spell : spells) {
    Json& object = list.emplace_back(describe(spell, spell.seconds(), naming));
    object["start"] = rfc3339(spell.start);
    object["end"] = spell.going_on ? Json() : Json(rfc3339(spell.last_seen));
    object["state"] = spell.state();
    object["clients"] = Json::array();
    for (const ClientShare& client : spell.clients)
      object["clients"].push_back({{"address", client.address}, {"share", client.share}});
  }
  return document("spells", std::move(list));
}

std::string history::summary_json(const std::vector<KeySummary>& keys) {
  Json list = Json::array();
  for (const KeySummary& key : keys)
    list.emplace_back(describe(key.latest, key.seconds, Naming::real))["spells"] = key.spells;
  return document("keys", std::move(list));
}

}  // namespace hotkeyd
