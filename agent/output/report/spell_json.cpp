#include "output/report/spell_json.hpp"

#include "names/masking.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {

Json reasons_json(const Reasons& reasons) {
  return array_of(reasons, [](Reason reason) { return name_of(reason); });
}

Json names_json(const std::vector<KeyName>& names, Naming naming) {
  return array_of(names, [&](const KeyName& name) { return display(name, naming); });
}

Json breakdown(const std::vector<Part>& parts, Naming naming) {
  Json object = Json::object();
  for (const Part& part : parts)
    if (part.count > 0) object[display_text(part.name, naming)] = whole(part.count);
  return object;
}

void add_subject(Json& object, Kind kind, const KeyName& name, Naming naming) {
  const std::string text = display(name, naming);
  object["kind"] = name_of(kind);
  object["name"] = text;
  object["key"] = text;
}

void add_rates(Json& object, std::string_view prefix, Kind kind, const Rates& rates) {
  for (const MeasureRow& row : kMeasures)
    object[std::string(prefix).append(row.field)] =
        is_on_the_wire(kind) || row.measure == kCpu ? Json(rates[row.measure]) : Json();
}

Json spell_json(const Spell& spell, Naming naming) {
  Json object;
  add_subject(object, spell.kind, spell.name, naming);
  object["state"] = name_of(spell.state);
  object["reasons"] = reasons_json(spell.all_reasons);
  object["score"] = spell.score;
  object["onset"] = rfc3339(spell.onset);
  object["since_before"] = spell.since_before;
  object["end"] = spell.end ? Json(rfc3339(*spell.end)) : Json();
  add_rates(object, "", spell.kind, spell.rates);
  add_rates(object, "verdict_", spell.kind, spell.rates);
  add_rates(object, "peak_", spell.kind, spell.peaks);
  object["figures"] = figures_text(spell);
  object["stall_seconds"] = spell.stall_seconds;
  object["keys"] = names_json(spell.keys, naming);
  object["key_count"] = spell.key_count;
  object["family"] = spell.family ? Json(display(*spell.family, naming)) : Json();
  object["count"] = whole(spell.count());
  object["clients"] = breakdown(spell.clients());
  object["client_names"] = breakdown(spell.traffic.client_names, naming);
  object["commands"] = breakdown(spell.commands());
  object["advice"] = spell.advice;
  return object;
}

}  // namespace hotkeyd
