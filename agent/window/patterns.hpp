#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "names/key_name.hpp"

namespace hotkeyd {

// Names the family of a key: `user:123:cart` is `user:*:cart`.
//
// Numbers, and whatever masking would hide, are variable on sight. A word is learnt to be variable
// when many other words turn up in its place, unless many keys share it, as they do a namespace.
class Patterns {
 public:
  // `rules` are shell patterns. The first that matches a key is its pattern.
  explicit Patterns(std::vector<std::string> rules) : rules_(std::move(rules)) {}

  void learn(const KeyName& key);
  // Valid until the next call.
  std::string_view pattern_of(const KeyName& key);

  // Places and words remembered, which is bounded.
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

 private:
  // The start of a pattern, up to the end of a part. Nodes are keyed by the hash of that text.
  struct Node {
    std::uint64_t keys = 0;   // a bit for each key seen through here, by hash
    std::uint64_t words = 0;  // likewise for each word seen next
  };

  void derive(const KeyName& key, bool learning);
  void append_word(std::string_view word, bool is_namespace, std::uint64_t key_id, bool learning);
  void append_wildcard();
  void make_room();

  std::vector<std::string> rules_;
  absl::flat_hash_map<std::uint64_t, Node> nodes_;
  std::string pattern_;
};

}  // namespace hotkeyd
