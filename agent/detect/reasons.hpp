#pragma once

#include <functional>
#include <optional>

#include "detect/baseline.hpp"
#include "detect/evidence.hpp"
#include "model/settings.hpp"
#include "model/spell.hpp"

// When a reason holds, over any stretch of time.
namespace hotkeyd {

// What one subject is held against.
struct Standards {
  Kind kind;
  const Thresholds& thresholds;
  std::function<double()> outlier_rate;  // costly, and seldom needed
  std::optional<Baseline::Usual> usual;
};

struct Strictness {
  double deviations = 0;  // how far below its estimate a figure is taken to be
  double part = 1;        // of each threshold
};

bool holds(Reason reason, const Evidence& evidence, const Standards& standards,
           Strictness strictness);

double samples_behind(Measure measure, const Volume& volume);
// Whether so few samples bear on the reason that a longer stretch would tell more.
bool is_sparse(Reason reason, const Evidence& evidence);
bool is_sparse(Measure measure, const Evidence& evidence);

// How near the subject is to its lowest threshold; 1 is on it.
double nearness(const Evidence& evidence, const Thresholds& thresholds);

// Which subjects to follow when there are too many.
double interest_in(const Evidence& evidence, const Thresholds& thresholds);

// `now` is the time that decided, and `lately` the last ten seconds.
double score_of(const Evidence& now, const Evidence& lately, const Thresholds& thresholds);

}  // namespace hotkeyd
