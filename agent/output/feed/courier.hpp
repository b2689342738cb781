#pragma once

#include <optional>
#include <string>

#include "output/feed/board.hpp"
#include "output/feed/link.hpp"

namespace hotkeyd::feed {

// Takes updates to the feed's server, connecting as needed.
class Courier {
 public:
  explicit Courier(FeedAddress address) : address_(std::move(address)) {}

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
