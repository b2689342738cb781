#pragma once

#include <cstddef>
#include <optional>

#include "detect/reasons.hpp"

namespace hotkeyd {

// The two ways in which a reason is confirmed: over three spans in a row, or over three batches.

inline constexpr std::size_t kSpansToConfirm = 3;
inline constexpr std::size_t kLongestSpan = kIntervalsKept / kSpansToConfirm;

struct Confirmation {
  std::size_t span = 0;   // in intervals; 0 if the reason is not confirmed
  std::size_t reach = 0;  // how many intervals it rests on
};

// The shortest spans such that the reason holds in each of the last three, and in all of them
// together beyond doubt. Among single intervals, one gap is allowed, as frequent batches leave it.
Confirmation confirm_by_spans(Reason reason, const Past& past, const Standards& standards);

// Most subjects are under every threshold over any spans, and need no closer look.
bool is_ever_near(const Past& past, const Thresholds& thresholds);

// Load that comes in batches, of which the third has just begun. A cycle runs from the start of one
// batch to the start of the next, so two cycles give the true rate, whatever the phase.
//
//   interval   # . . # # . #
//   age        6 5 4 3 2 1 0      older_start = 6, newer_start = 3, gap = 2
struct Batches {
  std::size_t older_start = 0;
  std::size_t newer_start = 0;
  std::size_t gap = 0;  // idle intervals in a cycle, rounded up

  [[nodiscard]] Evidence cycles(const Past& past) const { return past.sum(1, older_start); }
  [[nodiscard]] std::size_t cycle_length() const { return (older_start + 1) / 2; }
};

std::optional<Batches> find_batches(const Past& past, const Thresholds& thresholds);
bool holds_over(const Batches& batches, Reason reason, const Past& past,
                const Standards& standards);

}  // namespace hotkeyd
