#include "model/command_catalog.hpp"

#include <algorithm>
#include <random>
#include <ranges>
#include <span>
#include <stdexcept>

#include "hotkeyd/commands.h"

namespace hotkeyd {

const CommandCatalog& CommandCatalog::instance() {
  static const CommandCatalog catalog;
  return catalog;
}

CommandCatalog::CommandCatalog() {
  entries_.push_back({.command = {.name = "other"}});
  for (const hk_command_group& group : hk_command_groups) {
    const Entry entry{.command = {.writes = (group.traits & HK_WRITES) != 0,
                                  .blocks = (group.traits & HK_BLOCKS) != 0},
                      .syntax = group.syntax,
                      .label = group.label,
                      .absent = group.absent};
    for (const auto name : std::views::split(std::string_view(group.names), ' '))
      add(std::string_view(name.begin(), name.end()), entry);
  }
  std::mt19937_64 multipliers;  // about one in ten will do
  do table_.multiplier = multipliers() | 1U;
  while (!fill_buckets());
}

void CommandCatalog::add(std::string_view name, Entry entry) {
  if (entries_.size() == HK_MAX_COMMANDS || name.size() > HK_MAX_WORD_BYTES)
    throw std::logic_error("the command table outgrew its limits");
  hk_command& command = table_.commands[entries_.size()];
  name.copy(reinterpret_cast<char*>(command.name.part), name.size());
  hk_fold_word(&command.name, name.size());
  command.syntax = entry.syntax;
  command.label = entry.label;
  entry.command.name = name;
  entries_.push_back(std::move(entry));
}

bool CommandCatalog::fill_buckets() {
  std::ranges::fill(table_.buckets, 0);
  for (std::size_t index = 1; index < entries_.size(); ++index) {
    const auto bucket = hk_command_bucket(&table_.commands[index].name, table_.multiplier);
    const auto places = std::span(table_.buckets).subspan(bucket, HK_COMMAND_PROBES);
    const auto free = std::ranges::find(places, 0);
    if (free == places.end()) return false;
    *free = static_cast<std::uint16_t>(index);
  }
  return true;
}

}  // namespace hotkeyd
