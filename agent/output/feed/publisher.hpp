#pragma once

#include <optional>
#include <string>

#include "output/feed/link.hpp"
#include "output/feed/outbox.hpp"

namespace hotkeyd::feed {

// Takes updates to the feed's server, connecting as needed.
class Publisher {
 public:
  explicit Publisher(FeedAddress address) : address_(std::move(address)) {}

  // Gives the cause and the remedy if it failed. The events are then lost.
  std::optional<std::string> deliver(Update update);

 private:
  std::vector<std::string> script_call(const Update& update, std::chrono::milliseconds deadline);

  FeedAddress address_;
  Sender sender_ = this_sender();
  std::optional<Link> link_;
  std::map<std::string, Claim> delivered_;
};

}  // namespace hotkeyd::feed
