#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "model/settings.hpp"

struct redisContext;
struct redisReply;

namespace hotkeyd::feed {

// A connection to the feed's server. Every call blocks, and throws a Failure that never holds the
// password or the user's name.
class Link {
 public:
  static constexpr std::chrono::seconds kTimeout{2};

  explicit Link(const FeedAddress& address);

  void call(const std::vector<std::string>& words) { ask(words); }
  std::chrono::milliseconds server_time();

 private:
  using Reply = std::unique_ptr<redisReply, void (*)(void*)>;

  Reply ask(const std::vector<std::string>& words);

  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

}  // namespace hotkeyd::feed
