#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <optional>
#include <vector>

#include "model/spell.hpp"

namespace hotkeyd {

// Pieces of JSON that the report, the feed and the history share.

using Json = nlohmann::ordered_json;

inline std::int64_t whole(double count) { return std::llround(count); }

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Item, typename Render>
Json array_of(const std::vector<Item>& items, Render render) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(render(item));
  return array;
}

Json reasons_json(const Reasons& reasons);
Json names_json(const std::vector<KeyName>& names, Naming naming);
// Only names that a user chose need masking; addresses, commands and numbers do not.
Json breakdown(const std::vector<Part>& parts, Naming naming = Naming::real);

// `kind`, `name`, and the name again as `key`.
void add_subject(Json& object, Kind kind, const KeyName& name, Naming naming);
// A field for each measure; null for one that is not counted for this kind.
void add_rates(Json& object, std::string_view prefix, Kind kind, const Rates& rates);

Json spell_json(const Spell& spell, Naming naming);

}  // namespace hotkeyd
