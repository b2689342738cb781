#pragma once

#include <cstdint>
#include <string_view>

// Lines on standard error. Callers escape whatever came from a user before it gets here.
namespace hotkeyd::log {

enum class Level : std::uint8_t { debug, info, warning, error };

void set_level(Level level);
void write(Level level, std::string_view line);

// Until hold(), a line is written before the call returns. From then on it is queued, so that a
// reader that stalls holds up nobody; if the queue fills, the oldest lines are dropped.
void hold();
// Starts the thread that writes the queue. It keeps the caller's capabilities for good.
void start_writer();
// Waits for the queue to be written, but gives up on a reader that has stalled. Call it before
// exit.
void flush();
// Lines left out so far, because they came too fast or because nobody read them.
std::uint64_t dropped_lines();

inline void debug(std::string_view line) { write(Level::debug, line); }
inline void info(std::string_view line) { write(Level::info, line); }
inline void warning(std::string_view line) { write(Level::warning, line); }
inline void error(std::string_view line) { write(Level::error, line); }

}  // namespace hotkeyd::log
