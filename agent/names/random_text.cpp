#include "names/random_text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "names/characters.hpp"

// Entropy cannot tell 20 random characters from 20 of a name: both have few repeats. So this asks
// how many bits the text costs when it is spelled as words and numbers. A name is cheaper that way
// than as digits of its alphabet, and a token is dearer.
namespace hotkeyd {
namespace {

using namespace characters;

// The bits that a letter (column, a to z) costs after another (row) in English words and
// identifiers: -log2 of its frequency there, rounded, and at most 9.
constexpr std::array<std::string_view, 26> kLetterPairBits{
    "95449859597343959343667769",  // a
    "38563989449277469447399948",  // b
    "39683993594468289563589989",  // c
    "47752789289587489546489879",  // d
    "48436569798453757334967479",  // e
    "49764389299487379355499969",  // f
    "48772854399464579436479997",  // g
    "29872998399667399565599969",  // h
    "55455559999442359543959796",  // i
    "39692999596799369657299979",  // j
    "59861869399485569736684989",  // k
    "38752699399397379945589949",  // l
    "25862999498758339856599989",  // m
    "48433539596686479933569979",  // n
    "76448669796542549354465899",  // o
    "39763797498388349354597959",  // p
    "59969999799796979659199999",  // q
    "38552759396755379544678959",  // r
    "59582775397677549742497969",  // s
    "38672793299678469345597959",  // t
    "54564569599343749333999999",  // u
    "29991899399968589989998999",  // v
    "27853793299694398347986999",  // w
    "47373597399579639762999668",  // x
    "76564678499544439633875998",  // y
    "49991797399667499767899966",  // z
};

constexpr int pair_bits(char previous, char next) {
  if (next == '+') return 6;
  if (is(next, kJoiner)) return is(previous, kJoiner) ? 5 : 2;
  if (is(next, kDigit)) return is(previous, kLetter) ? 9 : 4;
  if (is(previous, kDigit)) return 10;
  if (!is(previous, kLetter)) return is(next, kUpper) ? 7 : 5;
  if (is(previous, kLower) && is(next, kUpper)) return 9;
  const auto place = [](char letter) { return static_cast<std::size_t>((letter | ' ') - 'a'); };
  const int bits = kLetterPairBits[place(previous)][place(next)] - '0';
  return bits == 9 ? 11 : bits;  // 9 stands for all the rarer pairs too
}

constexpr auto kPairBits = [] {
  std::array<std::array<std::uint8_t, 128>, 128> bits{};
  for (std::size_t previous = 0; previous < bits.size(); ++previous) {
    for (std::size_t next = 0; next < bits.size(); ++next) {
      if (!is(static_cast<char>(next), kToken)) continue;
      bits[previous][next] = pair_bits(static_cast<char>(previous), static_cast<char>(next));
    }
  }
  return bits;
}();

// As in getUserByIdAndOrgId.
bool is_short_word(char first, char second) {
  constexpr std::array<std::string_view, 12> kWords{"At", "By", "Db", "Id", "In", "Ip",
                                                    "Is", "Of", "On", "Or", "To", "Up"};
  return std::ranges::any_of(
      kWords, [=](std::string_view word) { return word[0] == first && word[1] == second; });
}

int bits_at(std::string_view run, std::size_t at) {
  const char before = at >= 2 ? run[at - 2] : '_';
  const char previous = at >= 1 ? run[at - 1] : '_';
  const char next = run[at];
  if (next == previous && next == before) return 1;  // padding
  const int bits =
      kPairBits[static_cast<unsigned char>(previous)][static_cast<unsigned char>(next)];
  // Words of one or two letters are rare, whether a joiner or a capital ends them.
  constexpr int kShortWordBits = 6;
  if (is(next, kJoiner) && is(previous, kLetter) && !is(before, kLetter)) {
    return bits + kShortWordBits;
  }
  if (is(next, kUpper | kJoiner) && is(previous, kLower) && is(before, kUpper | kDigit)) {
    return is_short_word(before, previous) ? bits - 2 : bits + kShortWordBits / 2;
  }
  if (is(next, kJoiner) && is(previous, kUpper) && is(before, kLower)) return bits + kShortWordBits;
  if (!is(previous, kUpper) || !is(next, kLetter)) return bits;
  // A capital either starts a word in lower case or continues one in capitals.
  return is(before, kUpper) == is(next, kUpper) ? bits : bits + 3;
}

// The cost from which kShortestToken characters count as random, by the alphabet they fit.
constexpr int kHexBits = 66;
constexpr int kOneCaseBits = 104;
constexpr int kBase64Bits = 122;
constexpr int kOneCaseJoinedBits = 150;  // hardly ever base64, and often abbreviations

// Whether a part is clearly a word or a number. Short pieces of base64 are often cheap by chance,
// but seldom also in one case.
bool is_word(std::string_view run, std::size_t begin, std::size_t end) {
  int bits = 0;
  for (std::size_t at = begin; at < end; ++at) bits += bits_at(run, at);
  const auto size = static_cast<int>(end - begin);
  if (size < 2 || size >= static_cast<int>(kShortestToken)) return false;
  if (skip(run, begin, kLower) == end || skip(run, begin, kDigit) == end) {
    return bits <= 5 * size + 4;
  }
  return size >= 4 && bits <= 5 * size;
}

// Widens a span to whole parts, then gives back the words at its ends: `session_` stays readable.
Span fit_to_parts(std::string_view run, Span span) {
  span = {skip_back(run, span.begin, kAlphanumeric), skip(run, span.end, kAlphanumeric)};
  while (true) {
    const std::size_t begin = skip(run, span.begin, kJoiner);
    const std::size_t end = skip(run, begin, kAlphanumeric);
    if (end + 1 >= span.end || !is_word(run, begin, end)) break;
    span.begin = end + 1;
  }
  while (true) {
    const std::size_t end = skip_back(run, span.end, kJoiner);
    const std::size_t begin = skip_back(run, end, kAlphanumeric);
    if (begin <= span.begin + 1 || !is_word(run, begin, end)) break;
    span.end = begin - 1;
  }
  return span;
}

// Counts how many of the latest characters fit each alphabet.
struct Alphabets {
  std::size_t hex = 0;
  std::size_t lower = 0;
  std::size_t upper = 0;
  std::size_t unjoined = 0;

  void add(char next) {
    hex = is(next, kHex) ? hex + 1 : 0;
    lower = is(next, kUpper) ? 0 : lower + 1;
    upper = is(next, kLower) ? 0 : upper + 1;
    unjoined = is(next, kJoiner) ? 0 : unjoined + 1;
  }
  [[nodiscard]] int random_bits() const {
    if (hex >= kShortestToken) return kHexBits;
    if (std::max(lower, upper) < kShortestToken) return kBase64Bits;
    return unjoined >= kShortestToken ? kOneCaseBits : kOneCaseJoinedBits;
  }
};

}  // namespace

void find_random_text(std::string_view text, Span run, std::vector<Span>& spans) {
  // A shorter stretch between words is an identifier, even if it makes a whole window dear.
  constexpr std::size_t kShortestSpan = 12;
  const std::string_view part = text.substr(run.begin, run.end - run.begin);
  Span found;
  const auto flush = [&] {
    if (found.end == 0) return;
    const Span span = fit_to_parts(part, found);
    if (span.end - span.begin < kShortestSpan) return;
    spans.push_back({run.begin + span.begin, run.begin + span.end});
  };

  std::array<int, kShortestToken> window{};
  Alphabets alphabets;
  int bits = 0;
  for (std::size_t end = 1; end <= part.size(); ++end) {
    int& slot = window[end % kShortestToken];
    bits -= slot;
    slot = bits_at(part, end - 1);
    bits += slot;
    alphabets.add(part[end - 1]);
    if (end < kShortestToken || bits < alphabets.random_bits()) continue;
    if (found.end == 0 || end - kShortestToken > found.end) {
      flush();
      found.begin = end - kShortestToken;
    }
    found.end = end;
  }
  flush();
}

}  // namespace hotkeyd
