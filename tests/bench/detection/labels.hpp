#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "scenario.hpp"

namespace hotkeyd::bench {

enum class Label : std::uint8_t {
  positive,
  between,
  spike,
  busy_negative,  // over half of the rate threshold, but far from being an outlier
  quiet_negative,
};

struct Truth {
  Label label = Label::quiet_negative;
  std::optional<double> onset;  // of a planted key
};

// Labels keys from the generator's true rates. It shares no code with the detector, only the
// default thresholds. A key that is left out is a quiet negative.
std::map<std::string, Truth> label_keys(const Scenario& scenario);

}  // namespace hotkeyd::bench
