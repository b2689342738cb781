#include "detect/cost_advice.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/units.hpp"

namespace hotkeyd {
namespace {

constexpr double kMost = 0.6;

struct Remedy {
  const char* names;
  const char* text;
};

constexpr auto kForCommands = std::to_array<Remedy>({
    {"keys",
     "walks every key at once, whatever its glob: keep an index set of the keys that you need, or "
     "at least use SCAN"},
    {"scan",
     "has to walk every key, whatever it matches: keep an index set of the keys that you need"},
    {"smembers", "returns the whole set: use SSCAN, or SISMEMBER or SCARD if that is all you need"},
    {"hgetall hkeys hvals", "returns the whole hash: use HMGET for the fields in use, or HSCAN"},
    {"lrange zrange zrevrange zrangebyscore zrevrangebyscore zrangebylex zrevrangebylex xrange "
     "xrevrange",
     "costs as much as it walks and returns: ask for a bounded range, without a large offset"},
    {"lrem lpos linsert lindex lset",
     "walks the list: keep the list short, or use a set or a sorted set"},
    {"del", "frees a large value at once: use UNLINK"},
    {"flushall flushdb", "frees everything at once: add ASYNC"},
    {"sdiff sdiffstore sinter sintercard sinterstore sunion sunionstore zdiff zdiffstore zinter "
     "zintercard zinterstore zunion zunionstore sort sort_ro",
     "works through whole collections: store the result and reuse it, or keep it up to date as "
     "they change"},
    {"ltrim xtrim zremrangebyrank zremrangebyscore zremrangebylex",
     "frees many elements at once: trim more often, a bounded range at a time"},
    {"save", "writes the whole data set while clients wait: use BGSAVE"},
    {"exec", "runs a whole transaction at once: split it into smaller ones"},
});

constexpr auto kForBackground = std::to_array<Remedy>({
    {"expiry", "many keys expire at once: spread their TTLs with some jitter"},
    {"eviction", "the server is at maxmemory: give it more memory, or store less"},
    {"persistence", "see the save and appendfsync settings, or leave saving to a replica"},
    {"replication", "it follows from the writes on the primary: find their cause there"},
});

std::optional<std::string> remedy_in(std::span<const Remedy> table, std::string_view name) {
  for (const auto& [names, text] : table)
    for (const absl::string_view known : absl::StrSplit(names, ' '))
      if (std::string_view(known.data(), known.size()) == name) return text;
  return std::nullopt;
}

// With fewer samples of the calls, the cost of one would be off by a third too often.
constexpr double kFewestCallSamples = 40;

std::string cost_text(const Spell& spell) {
  if (spell.stall_seconds > 0)
    return fmt::format("held the server for {}", format_seconds(spell.stall_seconds));
  const double cpu = spell.rates[kCpu];
  const double requests = spell.rates[kRequests];
  // Where some of a key's requests are cheap, the mean would be no one's cost.
  const bool one_command = spell.traffic.commands.size() == 1 && requests > 0 &&
                           spell.traffic.samples >= kFewestCallSamples;
  return fmt::format("takes {} of a core{}", format_percent(cpu),
                     one_command ? fmt::format(", {} a call", format_seconds(cpu / requests)) : "");
}

}  // namespace

std::optional<std::string> cheaper_way(const std::vector<Part>& commands, double total) {
  if (commands.empty() || commands.front().count < kMost * total) return std::nullopt;
  const std::string& name = commands.front().name;
  const auto remedy = remedy_in(kForCommands, name);
  if (!remedy) return std::nullopt;
  return absl::AsciiStrToUpper(name) + ' ' + *remedy;
}

std::string advise_on_cost(const Spell& spell) {
  const std::string cost = "costly: it " + cost_text(spell);
  if (spell.kind == Kind::background)
    return fmt::format("{}; {}", cost, remedy_in(kForBackground, spell.name.head).value_or(""));

  std::optional<std::string> remedy = cheaper_way(spell.commands(), spell.count());
  if (spell.kind == Kind::command && spell.name.head == "exec")
    remedy = cheaper_way({{"exec", 1}}, 1);
  if (spell.kind == Kind::script)
    remedy =
        fmt::format("nothing else runs meanwhile: have each call do a bounded amount of work{}",
                    remedy ? "; within it, " + *remedy : "");
  return remedy ? fmt::format("{}; {}", cost, *remedy) : cost;
}

std::string advise_on_slow_key(const KeyView& key) {
  constexpr double kSlowSeconds = 1e-3;
  constexpr double kFewestSamples = 5;
  if (key.cpu_samples < kFewestSamples || key.cpu_commands.empty() ||
      key.samples < kFewestCallSamples)
    return {};
  const auto calls = std::ranges::find(key.commands, key.cpu_commands.front().name, &Part::name);
  if (calls == key.commands.end()) return {};
  const double seconds =
      key.cpu_share * key.seconds * key.cpu_commands.front().count / key.cpu_samples / calls->count;
  const auto remedy = cheaper_way(key.cpu_commands, key.cpu_samples);
  if (seconds < kSlowSeconds || !remedy) return {};
  return fmt::format("slow: about {} a call; {}", format_seconds(seconds), *remedy);
}

}  // namespace hotkeyd
