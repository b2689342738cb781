#include "detect/cost_advice.hpp"

#include <gmock/gmock.h>

namespace hotkeyd {
namespace {

using testing::HasSubstr;
using testing::Not;

Spell costly_list(double samples_of_calls) {
  Spell spell;
  spell.reasons = {Reason::cpu};
  spell.rates[kCpu] = 0.5;
  spell.rates[kRequests] = 50;
  spell.traffic.samples = samples_of_calls;
  spell.traffic.commands = spell.traffic.cpu_commands = {{"lrem", 100}};
  spell.traffic.cpu_samples = 100;
  return spell;
}

TEST(CostAdvice, TellsTheCostOfOneCall) {
  EXPECT_THAT(advise_on_cost(costly_list(100)), HasSubstr("50% of a core, 10 ms a call; LREM"));
}

TEST(CostAdvice, LeavesThatOutWhenFewCallsWereSampled) {
  const std::string advice = advise_on_cost(costly_list(5));
  EXPECT_THAT(advice, HasSubstr("50% of a core; LREM"));
  EXPECT_THAT(advice, Not(HasSubstr("a call")));
}

}  // namespace
}  // namespace hotkeyd
