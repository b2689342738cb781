#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "output/feed/event.hpp"

namespace hotkeyd::feed {

// This agent's word that a key is hot on at least one of its servers.
struct Claim {
  std::uint64_t spell = 0;  // tells one spell of the key from the next
  double score = 0;
};

struct Update {
  std::map<std::string, Claim> claims;  // by the key's own bytes
  std::vector<Event> events;
};

// What is hot now, and the changes that have not gone out yet.
class Outbox {
 public:
  void take(const Change& change);
  // Renews the figures, and follows servers whose label has changed.
  void refresh(const Snapshot& snapshot);

  [[nodiscard]] bool has_news() const { return !news_.empty(); }
  // Empties the queue. With `repeat`, adds a `still_hot` for all that is hot.
  Update collect(WallTime now, bool repeat);

 private:
  struct HotSubject {
    std::uint64_t spell = 0;
    std::map<std::string, Sighting> servers;
  };

  void heat(Sighting sighting, WallTime now);
  void announce(std::string_view kind, WallTime now, Sighting sighting);

  std::map<Subject, HotSubject> hot_;
  std::deque<Event> news_;
  std::uint64_t spells_ = 0;
};

}  // namespace hotkeyd::feed
