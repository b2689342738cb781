#include "output/history/history_command.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <cstdio>
#include <limits>

#include "base/failure.hpp"
#include "base/units.hpp"
#include "output/history/history_reader.hpp"
#include "output/history/key_summary.hpp"
#include "output/report/text_layout.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

using history::KeySummary;

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kKeysShown = 5;
constexpr const char* kNothing =
    "No recorded spell matches. Spells are recorded only while hotkeyd runs without --duration.\n";

std::string local_time(WallTime time) {
  return fmt::format("{:%F %T %Z}", fmt::localtime(std::chrono::system_clock::to_time_t(time)));
}

std::string length_text(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

// A key goes by its name alone.
std::string subject_of(const PastSpell& spell) {
  const std::string name = display(spell.name, Naming::real);
  return spell.kind == Kind::key ? name : fmt::format("{} ({})", name, name_of(spell.kind));
}

std::string_view ending_of(const PastSpell& spell) {
  if (spell.state == State::usual) return " until it became the usual level";
  return spell.state == State::unwatched ? " until watching stopped" : "";
}

std::string spell_text(const PastSpell& spell) {
  std::string text =
      fmt::format("{}  server {}  {}\n  {} for {}{}{}, by {}; peak {}\n", local_time(spell.start),
                  spell.server, subject_of(spell), spell.is_going_on() ? "still hot," : "hot",
                  spell.since_before ? "over " : "", length_text(spell.seconds()), ending_of(spell),
                  reasons_text(spell.reasons),
                  figures_text({.rates = spell.peaks, .stall_seconds = spell.stall_seconds}));
  if (!spell.keys.empty())
    text += wrapped("  keys ", keys_text({.keys = spell.keys}, kKeysShown, Naming::real));
  std::string clients;
  for (const ClientShare& client : spell.clients)
    clients += fmt::format("{}{} ({})", clients.empty() ? "" : ", ", client.address,
                           format_percent(client.share));
  if (!clients.empty()) text += wrapped("  from ", clients);
  if (!spell.advice.empty()) text += wrapped("  advice: ", spell.advice);
  return text;
}

std::string summary_text(const std::vector<KeySummary>& keys, std::size_t top) {
  std::vector<Row> rows{
      {"HOT FOR", "SPELLS", "PEAK/S", "BYTES/S", "CPU", "REASONS", "LAST SEEN", "SERVER", "KEY"}};
  for (const auto& [spell, count, seconds] : keys) {
    if (rows.size() > top) break;
    rows.push_back({length_text(seconds), std::to_string(count),
                    format_count(spell.peaks[kRequests]), format_bytes(spell.peaks[kBytes]),
                    spell.peaks[kCpu] > 0 ? format_percent(spell.peaks[kCpu]) : "",
                    reasons_text(spell.reasons), local_time(spell.last_seen), spell.server,
                    subject_of(spell)});
  }
  if (keys.size() <= top) return aligned(rows);
  return aligned(rows) + fmt::format("and {} more; raise --top to see them\n", keys.size() - top);
}

void check_printed(bool printed) {
  if (!printed) throw Failure("cannot print the history", "check where standard output goes");
}

void print(std::string_view text) {
  check_printed(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

void print_spells(const Settings& settings) {
  std::size_t count = 0;
  visit_history(settings.history.directory, settings.query, kAll, [&](const PastSpell& spell) {
    if (!settings.json && count > 0) print("\n");
    print(settings.json ? history_json_piece(spell, count, Naming::real) : spell_text(spell));
    ++count;
  });
  if (settings.json) print(history_json_end(count));
  if (!settings.json && count == 0) print(kNothing);
}

std::string summary(const Settings& settings) {
  history::Summariser summariser;
  visit_history(settings.history.directory, settings.query, kAll,
                [&](const PastSpell& spell) { summariser.add(spell); });
  const auto keys = std::move(summariser).finish();
  if (settings.json) return summary_json(keys);
  return keys.empty() ? kNothing : summary_text(keys, settings.top);
}

}  // namespace

void print_history(const Settings& settings) {
  if (settings.query.summary) {
    print(summary(settings));
  } else {
    print_spells(settings);
  }
  check_printed(std::fflush(stdout) == 0);
}

}  // namespace hotkeyd
