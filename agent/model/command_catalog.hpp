#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hotkeyd/command_table.h"
#include "model/sample.hpp"

namespace hotkeyd {

// The allow-list of commands.h, as the parser's hash table and as the agent's own list.
class CommandCatalog {
 public:
  struct Entry {
    Command command;
    hk_syntax syntax{};
    std::uint8_t label = HK_LABEL_NONE;
    std::uint8_t absent = HK_REPLY_VALUE;  // the reply kind that means a miss
  };

  static const CommandCatalog& instance();

  [[nodiscard]] const hk_command_table& table() const { return table_; }
  [[nodiscard]] const Entry& at(std::size_t index) const { return entries_.at(index); }

 private:
  CommandCatalog();
  void add(std::string_view name, Entry entry);
  bool fill_buckets();

  hk_command_table table_{};
  std::vector<Entry> entries_;
};

}  // namespace hotkeyd
