#pragma once

#include "model/snapshot.hpp"
#include "output/metrics/label_budget.hpp"
#include "output/metrics/series_set.hpp"

namespace hotkeyd {

// Adds the series that one server deserves, as far as its budget goes.
void add_server_series(SeriesSet& series, const ServerView& server, Naming naming,
                       LabelBudget& budget);

}  // namespace hotkeyd
