// The generator's samples add up to the rates that the evaluation takes its labels from.
#include "observing.hpp"

namespace hotkeyd::simulation {
namespace {

TEST(Traffic, WeightedSamplesEstimateTheTrueRates) {
  const Stream stream{.name = "item:",
                      .rate = 280'000,
                      .keys = 10'000,
                      .zipf_exponent = 1,
                      .write_share = 0.25,
                      .miss_ratio = 0.5};
  for (const auto& [pipeline, period] : {std::pair(1U, 94), std::pair(16U, 35)}) {
    Simulation run({stream}, {.pipeline = pipeline});
    run.run_until(10);
    EXPECT_NEAR(run.period(), period, 1);
    for (const std::size_t rank : {1, 2}) {
      const KeyView key = key_in(run, stream.key(rank));
      EXPECT_NEAR(key.qps / (stream.rate * stream.share_of(rank)), 1, 0.08);
      EXPECT_NEAR(key.writes / key.count, 0.25, 0.04);
      EXPECT_NEAR(key.misses / key.reads, 0.5, 0.04);
      EXPECT_NEAR((key.bytes_in + key.bytes_out) / key.count / stream.mean_bytes(), 1, 0.04);
    }
  }
}

}  // namespace
}  // namespace hotkeyd::simulation
