#include "window/patterns.hpp"

#include <absl/hash/hash.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

#include "names/masking.hpp"

namespace hotkeyd {
namespace {

// In bits set, of 64: about 45 different words, and about 45 different keys.
constexpr int kManyWords = 32;
constexpr int kManyKeys = 32;
// A first word is usually a namespace, so there it takes 16 times as many: about 700.
constexpr std::uint64_t kNamespaceThinning = 16;
constexpr std::size_t kShortestHexId = 6;
constexpr std::size_t kMostNodes = 3500;
constexpr std::size_t kLongestPattern = 96;
// These join the parts of one value, as in a date or an IP address.
constexpr std::string_view kJoiners = ".-_";

enum Kind : std::uint8_t { kLetter = 1, kDigit = 2, kControl = 4, kSeparator = 8 };

constexpr auto kKinds = [] {
  std::array<std::uint8_t, 256> kinds{};
  for (int byte = 0; byte < 256; ++byte) {
    const bool letter = ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte >= 0x80;
    if (byte < ' ' || byte == 0x7f)
      kinds[byte] = kControl;
    else if (byte >= '0' && byte <= '9')
      kinds[byte] = kDigit;
    else
      kinds[byte] = letter ? kLetter : kSeparator;
  }
  return kinds;
}();

std::uint8_t kind_of(char byte) { return kKinds[static_cast<unsigned char>(byte)]; }
std::uint64_t bit_of(std::uint64_t hash) { return std::uint64_t{1} << (hash % 64); }

// How much of a part may be literal: all of `cart` and `v2`, `user` of `user123`, none of `a3f9`.
std::size_t literal_length(std::string_view part) {
  const auto is_digit = [](char byte) { return kind_of(byte) == kDigit; };
  const auto* const rest =
      std::ranges::find_if(part, [](char byte) { return kind_of(byte) != kLetter; });
  if (!std::all_of(rest, part.end(), is_digit)) return 0;
  const auto letters = static_cast<std::size_t>(rest - part.begin());
  const auto is_hex = [](unsigned char byte) { return std::isxdigit(byte) != 0; };
  if (rest != part.end() && part.size() >= kShortestHexId && std::ranges::all_of(part, is_hex))
    return 0;
  return letters == 1 && part.front() == 'v' && part.size() == 2 ? 2 : letters;
}

// Up to the field in which binary data starts, since its punctuation is only chance.
std::string_view text_of(std::string_view name) {
  const auto* const odd =
      std::ranges::find_if(name, [](unsigned char byte) { return byte < ' ' || byte > '~'; });
  if (odd == name.end()) return name;
  if (escape({odd, name.end()}).find("\\x") == std::string::npos) return name;
  const std::string_view plain(name.begin(), odd);
  return plain.substr(0, plain.find_last_of(":/|") + 1);
}

}  // namespace

void Patterns::learn(const KeyName& key) {
  if (nodes_.size() >= kMostNodes) make_room();
  derive(key, true);
}

std::string_view Patterns::pattern_of(const KeyName& key) {
  for (const std::string& rule : rules_)
    if (fnmatch(rule.c_str(), key.head.c_str(), 0) == 0) return rule;
  derive(key, false);
  return pattern_;
}

void Patterns::derive(const KeyName& key, bool learning) {
  const std::string_view name = text_of(key.head);
  const std::vector<Span> secrets =
      masked_spans(key.head, key.whole() ? Extent::whole : Extent::cut);
  auto secret = secrets.begin();
  pattern_.clear();
  std::size_t at = 0;
  while (at < name.size() && pattern_.size() < kLongestPattern) {
    const std::size_t limit =
        secret == secrets.end() ? name.size() : std::min(secret->begin, name.size());
    if (at == limit) {
      append_wildcard();
      at = (secret++)->end;
    } else if (kind_of(name[at]) == kSeparator) {
      pattern_ += name[at++];
    } else {
      const std::size_t begin = at;
      while (at < limit && kind_of(name[at]) != kSeparator) ++at;
      const std::string_view part = name.substr(begin, at - begin);
      const std::size_t literal = literal_length(part);
      const bool is_namespace = begin == 0 && at < name.size() && name[at] == ':';
      if (literal > 0) append_word(part.substr(0, literal), is_namespace, key.id, learning);
      if (literal < part.size()) append_wildcard();
    }
  }
  if (at < key.length) append_wildcard();
}

void Patterns::append_word(std::string_view word, bool is_namespace, std::uint64_t key_id,
                           bool learning) {
  const std::size_t before = pattern_.size();
  const std::uint64_t place = absl::HashOf(pattern_, is_namespace);
  const auto word_in_place = [&] { return absl::HashOf(place, word); };
  pattern_ += word;
  if (learning) {
    // Absl's hash changes from run to run; what is learnt from the same keys should not.
    const std::uint64_t hash = hotkeyd::key_id(word, static_cast<std::uint32_t>(word.size()));
    if (!is_namespace || (hash >> 32) % kNamespaceThinning == 0)
      nodes_[place].words |= bit_of(hash);
    nodes_[word_in_place()].keys |= bit_of(key_id);
  }
  const auto node = [&](std::uint64_t id) {
    const auto found = nodes_.find(id);
    return found == nodes_.end() ? Node{} : found->second;
  };
  if (std::popcount(node(place).words) < kManyWords ||
      std::popcount(node(word_in_place()).keys) >= kManyKeys)
    return;
  pattern_.resize(before);
  append_wildcard();
}

void Patterns::append_wildcard() {
  const std::size_t size = pattern_.size();
  if (size >= 2 && pattern_[size - 2] == '*' && kJoiners.find(pattern_.back()) != std::string::npos)
    pattern_.pop_back();
  if (!pattern_.ends_with('*')) pattern_ += '*';
}

// Most nodes are words that were seen once. What they had begun to show is soon learnt again.
void Patterns::make_room() {
  absl::erase_if(nodes_, [](const auto& entry) {
    return std::popcount(entry.second.keys | entry.second.words) <= 4;
  });
  if (nodes_.size() >= kMostNodes / 2) nodes_.clear();
}

}  // namespace hotkeyd
