// Which keys are offered to the fleet's sums.
#include "observing.hpp"

namespace hotkeyd::simulation {
namespace {

std::vector<Candidate> candidates_under(const std::vector<Stream>& streams) {
  Simulation run(streams, {});
  run.run_until(10);
  return run.view().candidates;
}

TEST(Candidates, EvenLoadHasNone) {
  EXPECT_THAT(candidates_under({even_load(200'000, 1'000'000)}), testing::IsEmpty());
}

TEST(Candidates, ASlowKeyOnAQuietServerIsOne) {
  const auto found = candidates_under({{.name = "spread", .rate = 60}, even_load(1000)});
  ASSERT_THAT(found, testing::SizeIs(1));
  EXPECT_NEAR(found[0].qps, 60, 10);
}

TEST(Candidates, TheFortiethKeyOfABusyServerIsOneAndTheirNumberIsBounded) {
  const Stream stream{.name = "item:", .rate = 200'000, .keys = 10'000, .zipf_exponent = 1};
  const auto found = candidates_under({stream});
  EXPECT_LE(found.size(), 100);
  EXPECT_TRUE(std::ranges::any_of(
      found, [&](const Candidate& key) { return key.name.head == stream.key(40); }));
}

TEST(Candidates, ACrowdOfEqualsIsLeftOutUnlessItIsOverTheAlertingRate) {
  EXPECT_THAT(candidates_under({even_load(15'000, 300)}), testing::SizeIs(testing::Lt(5)));
  EXPECT_THAT(candidates_under({even_load(300'000, 200)}), testing::SizeIs(100));
}

}  // namespace
}  // namespace hotkeyd::simulation
