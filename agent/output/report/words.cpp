#include "output/report/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/units.hpp"
#include "names/masking.hpp"

namespace hotkeyd {
namespace {

// Empty where the findings say it all.
std::string condition_text(const ServerView& server) {
  switch (server.status) {
    case Status::exited:
      return "the server exited at " + rfc3339(server.last_exit.value_or(WallTime()));
    case Status::stalled:
      return fmt::format("the server answered nobody for {:.1f} s",
                         server.stall.value_or(Stall{}).seconds);
    case Status::strained:
      return fmt::format("the main thread is {} busy", format_percent(server.main_thread_share));
    default:
      return {};
  }
}

std::string findings_text(const ServerView& server, Naming naming) {
  if (!server.findings.empty()) {
    const Spell& first = *server.findings.front();
    const std::size_t more = server.findings.size() - 1;
    return fmt::format("{} {} hot{}", subject_text(first, naming), first.end ? "was" : "is",
                       more > 0 ? fmt::format(", and {} more", more) : "");
  }
  if (server.status < Status::strained) return {};
  if (server.is_partly_unseen())
    return fmt::format("no verdict: a hot key may hide in the {} of the traffic that was unseen",
                       format_percent(server.coverage.unseen_share));
  if (server.status == Status::strained && !server.attributes_cpu())
    return "no hot key was seen, but a costly command could not be";
  if (server.status == Status::strained)
    return "no one cause stands out, and it goes to " + cpu_parts_text(server, 2);
  return server.saw_no_traffic() ? "no verdict: there was no traffic to judge" : "no hot keys";
}

}  // namespace

std::string headline(const ServerView& server, Naming naming) {
  std::string text = condition_text(server);
  const std::string findings = findings_text(server, naming);
  text += (text.empty() || findings.empty() ? "" : "; ") + findings;
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

std::vector<std::string> warnings_of(const ServerView& server) {
  std::vector<std::string> warnings = server.event_warnings;
  std::ranges::copy(server.coverage_warnings, std::back_inserter(warnings));
  if (!server.attributes_cpu()) warnings.push_back(server.cpu_warning);
  return warnings;
}

std::string name_text(const KeyName& name, Naming naming) {
  return name.length == 0 ? "(the empty key)" : display(name, naming);
}

std::string subject_text(const Spell& spell, Naming naming) {
  return fmt::format("{} \"{}\"", name_of(spell.kind), display(spell.name, naming));
}

std::string reasons_text(const Reasons& reasons) {
  std::vector<std::string_view> names;
  for (const Reason reason : reasons) names.push_back(name_of(reason));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string rates_text(const Rates& rates) {
  std::vector<std::string> figures;
  for (const MeasureRow& row : kMeasures)
    if (rates[row.measure] > 0) figures.push_back(row.text(rates[row.measure]));
  return fmt::format("{}", fmt::join(figures, ", "));
}

std::string figures_text(const Spell& spell) {
  std::string text = rates_text(spell.rates);
  if (spell.stall_seconds > 0)
    text += fmt::format("{}a stall of {}", text.empty() ? "" : ", ",
                        format_seconds(spell.stall_seconds));
  return text;
}

std::string cpu_parts_text(const ServerView& server, std::size_t most) {
  constexpr double kNotableShare = 0.005;
  std::vector<Part> parts;
  for (std::size_t part = 0; part < kCpuPartNames.size(); ++part)
    if (server.cpu_parts.at(part) >= kNotableShare)
      parts.push_back({std::string(kCpuPartNames.at(part)), server.cpu_parts.at(part)});
  std::ranges::sort(parts, std::greater{}, &Part::count);
  return parts_text(parts, 1, most, Naming::real);
}

std::string ending_text(State state) {
  if (state == State::usual) return "became the usual level";
  return state == State::unwatched ? "went unwatched" : "cooled";
}

std::string keys_text(const Spell& spell, std::size_t most, Naming naming) {
  std::vector<std::string> names;
  for (const KeyName& key : std::span(spell.keys).first(std::min(spell.keys.size(), most)))
    names.push_back(name_text(key, naming));
  if (spell.key_count > names.size())
    names.push_back(fmt::format("and {} more", spell.key_count - names.size()));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<Part> by_cpu(std::vector<Part> parts) {
  std::erase_if(parts, [](const Part& part) { return part.cpu_share <= 0; });
  std::ranges::stable_sort(parts, std::greater{}, &Part::cpu_share);
  return parts;
}

std::string parts_text(const std::vector<Part>& parts, double total, std::size_t most,
                       Naming naming) {
  std::string text;
  for (const Part& part : std::span(parts).first(std::min(parts.size(), most))) {
    if (!text.empty()) text += ", ";
    text += fmt::format("{} ({})", display_text(part.name, naming),
                        format_percent(ratio(part.count, total)));
  }
  return text;
}

}  // namespace hotkeyd
