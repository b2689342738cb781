#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "model/snapshot.hpp"
#include "window/summary.hpp"

namespace hotkeyd {

// One server's closed intervals over a sliding time, or over the whole run.
//
// A sliding window is a ring of 20 buckets. A bucket keeps every detail of its heaviest keys, and
// only the count and bytes of the others, so its size does not depend on the traffic.
class Window {
 public:
  // Without a length nothing ever leaves. `top` is the length of each ranking.
  Window(std::optional<double> seconds, std::size_t top, std::size_t keys = Summary::kMostKeys);

  // The keys in `flagged` keep their details, however light they are among the others.
  void add(const Summary& interval, std::span<const std::uint64_t> flagged = {});

  // A view without any rankings.
  [[nodiscard]] ServerView totals() const;
  // Has the keys in `also` beside the top ones. Verdicts and the server's identity are left blank.
  [[nodiscard]] ServerView view(std::span<const std::uint64_t> also) const;
  [[nodiscard]] std::optional<KeyView> view_of(std::uint64_t id) const;

 private:
  struct Amounts {
    double count = 0;
    double bytes = 0;
    double cpu_seconds = 0;

    static Amounts of(const Tally& key) { return {key.count(), key.bytes(), key.cpu_seconds()}; }
    void add(const Amounts& other, double times = 1) {
      count += times * other.count;
      bytes += times * other.bytes;
      cpu_seconds += times * other.cpu_seconds;
    }
  };
  struct KeyAmounts {
    std::uint64_t id;
    Amounts amounts;
  };
  struct Bucket {
    ServerTally server;
    std::vector<KeyAmounts> amounts;
    std::vector<Tally> details;  // ordered by id
    std::array<std::vector<Counted>, kRankings> rankings;
  };

  [[nodiscard]] std::size_t rows_kept() const;
  [[nodiscard]] ServerTally server_tally() const;
  void seal(const Summary& summary, std::span<const std::uint64_t> flagged);
  std::vector<std::uint64_t> add_amounts(const Summary& summary, Bucket& bucket);
  void expire();
  [[nodiscard]] std::vector<KeyAmounts> key_amounts() const;
  [[nodiscard]] std::vector<const Tally*> tallies_of(std::uint64_t id) const;
  [[nodiscard]] std::vector<Candidate> candidates(std::vector<KeyAmounts>& keys,
                                                  double seconds) const;
  [[nodiscard]] std::vector<Counted> ranking(Ranking which, std::size_t length) const;
  [[nodiscard]] std::optional<KeyView> view_of(std::uint64_t id, const ServerTally& server) const;

  std::optional<double> seconds_;
  std::size_t top_;
  Summary open_;  // gathers intervals until they make a bucket
  std::deque<Bucket> buckets_;
  absl::flat_hash_map<std::uint64_t, Amounts> amounts_;  // summed over the buckets
};

}  // namespace hotkeyd
