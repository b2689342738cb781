#pragma once

#include <string>
#include <string_view>

#include "model/snapshot.hpp"

namespace hotkeyd::feed {

// What the feed says of one key on one server.
struct Sighting {
  std::string server;
  KeyName key;
  Verdict verdict;
  double write_ratio = 0;
  double miss_ratio = 0;
  std::string advice;
};

Sighting sighting_of(const std::string& server, const KeyView& key);

struct Event {
  std::string_view kind;  // a literal
  WallTime time;
  Sighting sighting;
};

struct Sender {
  std::string agent;  // new for every run
  std::string host;
};

Sender this_sender();
std::string event_json(const Event& event, const Sender& sender);

}  // namespace hotkeyd::feed
