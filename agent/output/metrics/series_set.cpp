#include "output/metrics/series_set.hpp"

namespace hotkeyd {

void SeriesSet::add(const metric::Definition& definition, const Labels& labels, double value) {
  if (!present_.emplace(definition.name, labels).second) return;
  prometheus::MetricFamily& family = families_[definition.name];
  if (family.metric.empty()) {
    family.name = definition.name;
    family.help = definition.help;
    family.type = definition.name.ends_with("_total") ? prometheus::MetricType::Counter
                                                      : prometheus::MetricType::Gauge;
  }
  // The serializer reads whichever value fits the family's type.
  family.metric.push_back({.label = labels, .counter = {value}, .gauge = {value}});
}

std::vector<prometheus::MetricFamily> SeriesSet::families() && {
  std::vector<prometheus::MetricFamily> families;
  families.reserve(families_.size());
  for (auto& [name, family] : families_) families.push_back(std::move(family));
  return families;
}

}  // namespace hotkeyd
