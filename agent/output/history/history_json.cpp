#include <fmt/core.h>

#include "output/history/history_reader.hpp"
#include "output/history/key_summary.hpp"
#include "output/report/spell_json.hpp"

namespace hotkeyd {
namespace {

constexpr int kJsonSchema = 1;

// What a spell and a summary have in common.
Json describe(const PastSpell& spell, double seconds, Naming naming) {
  constexpr std::size_t kMostFields = 20;
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(kMostFields);  // growing would copy every field
  object["server"] = spell.server;
  add_subject(object, spell.kind, spell.name, naming);
  object["seconds"] = seconds;
  object["last_seen"] = rfc3339(spell.last_seen);
  add_rates(object, "peak_", spell.kind, spell.peaks);
  object["stall_seconds"] = spell.stall_seconds;
  object["reasons"] = reasons_json(spell.reasons);
  object["advice"] = spell.advice;
  return object;
}

// A document is made item by item, as the tree of a full history would take a gigabyte.
std::string opening(const char* list) {
  return fmt::format("{{\n  \"schema\": {},\n  \"{}\": [", kJsonSchema, list);
}

std::string item(const char* list, std::size_t place, const Json& object) {
  std::string text = place == 0 ? opening(list) : ",";
  const std::string lines = object.dump(2);
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
    end = lines.find('\n', begin);
    text.append("\n    ").append(lines, begin, end - begin);
  }
  return text;
}

std::string ending(const char* list, std::size_t items) {
  return (items == 0 ? opening(list) : "\n  ") + "]\n}\n";
}

}  // namespace

std::string history_json_piece(const PastSpell& spell, std::size_t place, Naming naming) {
  Json object = describe(spell, spell.seconds(), naming);
  object["start"] = rfc3339(spell.start);
  object["end"] = spell.is_going_on() ? Json() : object["last_seen"];
  object["state"] = name_of(spell.state);
  object["since_before"] = spell.since_before;
  object["keys"] = names_json(spell.keys, naming);
  Json& clients = object["clients"] = Json::array();
  for (const ClientShare& client : spell.clients) {
    Json& entry = clients.emplace_back();
    entry["address"] = client.address;
    entry["share"] = client.share;
  }
  return item("spells", place, object);
}

std::string history_json_end(std::size_t spells) { return ending("spells", spells); }

std::string history_json(const std::vector<PastSpell>& spells, Naming naming) {
  std::string text;
  for (std::size_t place = 0; place < spells.size(); ++place)
    text += history_json_piece(spells[place], place, naming);
  return text + history_json_end(spells.size());
}

std::string history::summary_json(const std::vector<KeySummary>& keys) {
  std::string text;
  for (std::size_t place = 0; place < keys.size(); ++place) {
    Json object = describe(keys[place].latest, keys[place].seconds, Naming::real);
    object["spells"] = keys[place].spells;
    text += item("keys", place, object);
  }
  return text + ending("keys", keys.size());
}

}  // namespace hotkeyd
