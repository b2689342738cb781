#pragma once

#include <cstdint>
#include <string_view>

// Lines on standard error. Callers escape whatever came from a user before it gets here.
namespace hotkeyd::log {

enum class Level : std::uint8_t { debug, info, warning, error };

void set_level(Level level);
void write(Level level, std::string_view line);

inline void debug(std::string_view line) { write(Level::debug, line); }
inline void info(std::string_view line) { write(Level::info, line); }
inline void warning(std::string_view line) { write(Level::warning, line); }
inline void error(std::string_view line) { write(Level::error, line); }

}  // namespace hotkeyd::log
