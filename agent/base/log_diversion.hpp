#pragma once

#include <functional>
#include <string>

#include "base/log.hpp"

namespace hotkeyd::log {

struct Entry {
  Level level = Level::info;
  std::string message;
  std::string line;  // as it would have been written, with its time and newline
};

// Hands log lines to `taker` in place of standard error, until called again with an empty one.
// The taker runs on the thread that logs, so it must neither block nor log.
void divert(std::function<void(Entry)> taker);

// For the taker: sends text to standard error as it is, through the log's queue.
void write_verbatim(std::string text);
// Whether some earlier text is still on its way there.
bool is_behind();

}  // namespace hotkeyd::log
