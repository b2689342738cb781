#pragma once

#include <string>
#include <string_view>

#include "model/snapshot.hpp"

namespace hotkeyd::feed {

// What the feed says of one subject on one server.
struct Sighting {
  std::string server;
  Status status = Status::calm;
  SpellPtr spell;
  std::optional<std::size_t> rank;

  // Only then can an application act on it by its name.
  [[nodiscard]] bool is_whole_key() const {
    return spell->kind == Kind::key && spell->name.whole();
  }
};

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
