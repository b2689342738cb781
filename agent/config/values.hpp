#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "config/assignment.hpp"
#include "model/settings.hpp"

// Each function gives the typed value of an assignment, or throws UsageError.
namespace hotkeyd::config {

bool to_flag(const Assignment& given);
std::uint32_t to_whole_number(const Assignment& given, std::uint32_t least, std::uint32_t most);
double to_positive_number(const Assignment& given);
double to_weight(const Assignment& given);
double to_share(const Assignment& given);
double to_bytes(const Assignment& given);
double to_file_size(const Assignment& given);
std::string to_path(const Assignment& given);
std::string to_pattern_rule(const Assignment& given);
std::vector<int> to_pids(const Assignment& given);
ListenAddress to_listen_address(const Assignment& given);

// The bounds are spelled as a user would, such as "1s" and "1h".
std::chrono::milliseconds to_duration(const Assignment& given, std::string_view least,
                                      std::string_view most);

// How long ago: from a length of time, or from a date and time, which may be in the future.
std::chrono::milliseconds to_time_back(const Assignment& given);

// The place of the value among `words`.
std::size_t to_choice(const Assignment& given, std::initializer_list<std::string_view> words);

}  // namespace hotkeyd::config
