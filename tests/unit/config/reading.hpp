#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/failure.hpp"
#include "config/options.hpp"

namespace hotkeyd {

using Words = std::vector<std::string>;

inline std::optional<Settings> try_reading(const Words& words) {
  std::vector<const char*> arguments{"hotkeyd"};
  for (const std::string& word : words) arguments.push_back(word.c_str());
  return read_settings(static_cast<int>(arguments.size()), arguments.data());
}

inline Settings settings_of(const Words& words) { return try_reading(words).value(); }

// The message, which must be one line of cause and remedy.
inline std::string refusal_of(const Words& words) {
  try {
    try_reading(words);
  } catch (const UsageError& error) {
    EXPECT_THAT(error.what(), testing::MatchesRegex("[^\n]+; [^\n]+"));
    return error.what();
  }
  return "accepted";
}

}  // namespace hotkeyd
