#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/assignment.hpp"
#include "model/settings.hpp"

namespace hotkeyd::config {

// An option of both the command line and the configuration file.
struct Option {
  std::string group;
  std::string name;
  std::string value_name;  // empty for a flag
  std::string help;
  std::function<void(Settings&, const Assignment&)> apply;
  bool repeatable = false;
  bool takes_list = false;  // of several words on the command line
};

// In the order of the help.
const std::vector<Option>& option_table();

// Null if there is no such option.
const Option* find_option(std::string_view name);

// The name, from the table or `others`, that `mistyped` was probably meant to be.
std::optional<std::string> nearest_option(std::string_view mistyped,
                                          std::vector<std::string> others = {});

}  // namespace hotkeyd::config
