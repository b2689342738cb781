#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "output/metrics/metric_names.hpp"

namespace hotkeyd {

using Labels = std::vector<prometheus::ClientMetric::Label>;

// The series of one scrape, grouped into families.
class SeriesSet {
 public:
  // Of two series with the same name and labels the first stays: Prometheus rejects duplicates.
  void add(const metric::Definition& definition, const Labels& labels, double value);

  // In order of name.
  [[nodiscard]] std::vector<prometheus::MetricFamily> families() &&;

 private:
  std::map<std::string_view, prometheus::MetricFamily> families_;
  std::set<std::pair<std::string_view, Labels>> present_;
};

}  // namespace hotkeyd
