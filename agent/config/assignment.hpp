#pragma once

#include <string>

namespace hotkeyd::config {

// One option as the user wrote it: parsed, not yet validated.
struct Assignment {
  std::string name;  // as in the option table
  std::string value;
  std::string place;  // FILE:LINE, escaped; empty on the command line

  // How a message names it.
  [[nodiscard]] std::string label() const {
    return place.empty() ? "--" + name : place + ": " + name;
  }
};

}  // namespace hotkeyd::config
