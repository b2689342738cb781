#include "window/globs.hpp"

#include <gtest/gtest.h>

namespace hotkeyd {
namespace {

TEST(Globs, AConstantGlobKeepsItsDigits) {
  Globs globs;
  for (int call = 0; call < 100; ++call) ASSERT_EQ(globs.name_of("log:2024:*"), "log:2024:*");
}

TEST(Globs, SeveralOfOnePatternGoByThatPattern) {
  Globs globs;
  EXPECT_EQ(globs.name_of("cart:1:*"), "cart:1:*");
  EXPECT_EQ(globs.name_of("cart:2:*"), "cart:2:*");
  EXPECT_EQ(globs.name_of("cart:3:*"), "cart:*:*");
  EXPECT_EQ(globs.name_of("cart:1:*"), "cart:*:*");
  EXPECT_EQ(globs.name_of("user:1:*"), "user:1:*");
}

}  // namespace
}  // namespace hotkeyd
