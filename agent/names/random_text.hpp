#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "names/masking.hpp"

namespace hotkeyd {

inline constexpr std::size_t kShortestToken = 20;

// Appends the random-looking parts of `run`, a stretch of token characters in `text`.
void find_random_text(std::string_view text, Span run, std::vector<Span>& spans);

}  // namespace hotkeyd
