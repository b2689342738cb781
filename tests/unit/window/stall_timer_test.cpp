#include "window/stall_timer.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

class StallTimerTest : public testing::Test {
 protected:
  using Holder = StallTimer::Holder;

  static Holder key(std::string_view name) { return {Kind::key, make_key_name(name)}; }
  static Holder command(std::string_view name) { return {Kind::command, make_key_name(name)}; }
  static Holder script() { return {Kind::script, make_key_name("sweep")}; }

  // Each sample stands for 10 ms. Returns what the last one gave.
  std::optional<StallTimer::Hold> run(int samples, const Holder& holder, std::uint32_t execution,
                                      const char* name = "del") {
    std::optional<StallTimer::Hold> hold;
    for (int i = 0; i < samples; ++i) {
      CpuSample sample = next(kCommandsPart);
      sample.command = name == del_.name ? &del_ : &get_;
      sample.execution = execution;
      sample.is_script = holder.kind == Kind::script;
      hold = timer_.take(sample, &holder);
    }
    return hold;
  }
  void outside(CpuPart part, bool yielding = false) {
    CpuSample sample = next(part);
    sample.yielding = yielding;
    EXPECT_FALSE(timer_.take(sample, nullptr));
  }
  static Holder holder_of(const std::optional<StallTimer::Hold>& hold) {
    return hold ? hold->holder : Holder{};
  }
  static double onset_of(const std::optional<StallTimer::Hold>& hold) {
    return hold ? seconds_between(kStart, hold->onset) : -1;
  }
  void wait(std::chrono::seconds time) { now_ += time; }

 private:
  CpuSample next(CpuPart part) { return {.time = now_ += 10ms, .seconds = 0.01, .part = part}; }

  static constexpr WallTime kStart{1000h};
  WallTime now_ = kStart;
  Command del_{.name = "del"};
  Command get_{.name = "get"};
  StallTimer timer_{0.245};
};

TEST_F(StallTimerTest, OneExecutionIsAStallFromItsFirstSample) {
  run(10, key("other"), 1);
  EXPECT_FALSE(run(24, key("big"), 2));
  const auto hold = run(1, key("big"), 2);
  EXPECT_EQ(holder_of(hold), key("big"));
  EXPECT_NEAR(onset_of(hold), 0.1, 1e-6);
}

TEST_F(StallTimerTest, ManyExecutionsAreNone) {
  for (std::uint32_t execution = 1; execution < 100; ++execution)
    ASSERT_FALSE(run(2, key("big"), execution));
}

TEST_F(StallTimerTest, WithoutTheServersClockThereIsNone) { EXPECT_FALSE(run(100, key("big"), 0)); }

TEST_F(StallTimerTest, TimeOffTheCoreIsNone) {
  run(1, key("big"), 1);
  wait(5s);
  EXPECT_FALSE(run(1, key("big"), 1));
}

TEST_F(StallTimerTest, OnlyOtherWorkEndsARun) {
  run(20, key("big"), 1);
  outside(kCommandsPart);
  outside(kNetwork, true);
  EXPECT_TRUE(run(5, key("big"), 1));
  outside(kNetwork);
  EXPECT_FALSE(run(5, key("big"), 1));
}

TEST_F(StallTimerTest, ManyKeysAreTheirCommands) {
  run(10, key("a"), 1);
  EXPECT_EQ(holder_of(run(20, key("b"), 1)), command("del"));
}

TEST_F(StallTimerTest, ManyCommandsAreATransaction) {
  run(10, key("a"), 1);
  EXPECT_EQ(holder_of(run(20, key("b"), 1, "get")), command("exec"));
}

TEST_F(StallTimerTest, AScriptThatYieldsStaysOneStall) {
  run(500, script(), 1);
  run(1, script(), 2);
  for (std::uint32_t yield = 3; yield < 50; ++yield)
    ASSERT_NEAR(onset_of(run(1, script(), yield)), 0, 1e-6);
}

TEST_F(StallTimerTest, AScriptThatWasYieldingFromTheStartIsAStall) {
  run(1, script(), 1);
  outside(kNetwork, true);
  for (std::uint32_t yield = 2; yield < 50; ++yield) run(1, script(), yield);
  EXPECT_NEAR(onset_of(run(1, script(), 50)), 0, 1e-6);
}

TEST_F(StallTimerTest, CallsThatQueuedBehindAStallAreNoPartOfIt) {
  run(30, script(), 1);
  for (std::uint32_t call = 2; call < 50; ++call) ASSERT_FALSE(run(1, script(), call));
}

TEST_F(StallTimerTest, AScriptCalledAgainIsAnotherStall) {
  run(30, script(), 1);
  EXPECT_NEAR(onset_of(run(30, script(), 2)), 0.3, 1e-6);
}

}  // namespace
}  // namespace hotkeyd
