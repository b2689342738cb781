// Escaping, masking, and the patterns that are made of names.
#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>
#include <random>

#include "fuzz/target.hpp"
#include "hotkeyd/limits.h"
#include "names/masking.hpp"
#include "window/patterns.hpp"

namespace hotkeyd::fuzz {
namespace {

constexpr std::size_t kMaskHeadBytes = 4;
constexpr std::size_t kMaskDigestDigits = 12;
// Every byte as \xhh, masks that are longer than their secrets, and a long name's suffix.
constexpr std::size_t kLongestText = (4 * KeyName::kWholeBytes) + 64;
constexpr std::array kNamings{Naming::real, Naming::masked};

KeyName name_of(std::string_view key) {
  return make_key_name(key.substr(0, HK_MAX_KEY_BYTES), key.size());
}

// Judged by the C library, since the product judges by utf8proc.
bool is_clean_text(const std::string& text) {
  static const bool has_utf8 = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  require(has_utf8, "the C.UTF-8 locale is installed");
  std::wstring wide(text.size() + 1, L'\0');
  const std::size_t size = std::mbstowcs(wide.data(), text.c_str(), wide.size());
  return size < wide.size() && text.find('\0') == std::string::npos &&
         std::none_of(
             wide.data(), wide.data() + size,
             [](wchar_t character) { return std::iswcntrl(character) != 0; });
}

// The raw bytes that a whole name's text shows, cut at each mask.
std::vector<std::string> shown_bytes(const std::string& text) {
  std::vector<std::string> stretches(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || text[++at] == '\\') {
      stretches.back() += text[at];
    } else if (text[at] == '~') {
      stretches.emplace_back();
      at += kMaskDigestDigits;
    } else {
      require(text[at] == 'x', "a backslash begins an escape or a mask");
      stretches.back() += static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16));
      at += 2;
    }
  }
  return stretches;
}

void texts_are_clean_and_distinct(const Input& input) {
  const std::string key(input.bytes);
  require(shown_bytes(escape(key)) == std::vector{key}, "escaping is reversible");
  std::string other = key;
  const std::size_t at = input.seed % std::min<std::size_t>(key.size() + 1, HK_MAX_KEY_BYTES);
  other.replace(at, 1, 1, static_cast<char>(input.variant));
  for (const Naming naming : kNamings) {
    const std::string text = display(name_of(key), naming);
    require(is_clean_text(text), "a name is shown as UTF-8 without control characters");
    require(text.size() <= kLongestText, "a name's text is bounded");
    require((text == display(name_of(other), naming)) == (key == other),
            "distinct names give distinct texts");
  }
}

void masks_cover_their_spans(const Input& input) {
  const std::string_view key = input.bytes;
  const std::vector<Span> spans = masked_spans(key);
  const std::vector<std::string> shown = shown_bytes(display_text(key, Naming::masked));
  require(shown.size() == spans.size() + 1, "each secret has one mask");
  std::size_t done = 0;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const auto [begin, end] = spans[i];
    require(done <= begin && begin < end && end <= key.size(), "spans are in order and apart");
    require(shown[i].size() >= begin - done && done + shown[i].size() < end &&
                key.substr(done, begin - done + kMaskHeadBytes).starts_with(shown[i]),
            "no more than the head of a secret is shown");
    done = end;
  }
  require(shown.back() == key.substr(done), "what is no secret is shown");
}

// H stands for a hexadecimal digit and L for a letter. Upper case keeps digests from matching.
std::string make_secret(const Input& input) {
  constexpr std::array kShapes{"HHHHHHHH-HHHH-HHHH-HHHH-HHHHHHHHHHHH",
                               "eyJLLLLLLLLLLLLLLLLLL.LLLLLLLLLLLLLLLL.LLLLLLLLLLLLLLLL",
                               "LLLLLLLLLLLLLLLL@LLLLLLLLLLLL.org",
                               "LLL.LLLLLLLLLLLL+LLLLLLLLLLLL%40LLLLLLLLLLLL.org"};
  std::minstd_rand random(input.seed);
  std::string secret = kShapes[input.variant % kShapes.size()];
  for (char& byte : secret) {
    if (byte == 'H')
      byte = "0123456789ABCDEF"[random() % 16];
    else if (byte == 'L')
      byte = static_cast<char>('A' + (random() % 26));
  }
  return secret;
}

// Wherever it lies, also across the place where a long name is cut.
void a_planted_secret_never_shows(const Input& input) {
  constexpr std::size_t kTellingBytes = 10;
  const std::string secret = make_secret(input);
  std::string key(input.bytes);
  key.insert(input.seed % (key.size() + 1), ':' + secret + ':');
  const KeyName name = name_of(key);
  Patterns patterns({});
  patterns.learn(name);
  const std::string text = display(name, Naming::masked);
  const std::string_view pattern = patterns.pattern_of(name);
  for (std::size_t at = 0; at + kTellingBytes <= secret.size(); ++at) {
    const std::string_view part = std::string_view(secret).substr(at, kTellingBytes);
    if (input.bytes.find(part) != std::string_view::npos) continue;
    require(text.find(part) == std::string::npos, "a masked name hides its secret");
    require(pattern.find(part) == std::string_view::npos, "a pattern hides a masked part");
  }
}

constexpr std::array kProperties{texts_are_clean_and_distinct, masks_cover_their_spans,
                                 a_planted_secret_never_shows};

}  // namespace

void check(const Input& input) { kProperties[input.property % kProperties.size()](input); }

std::vector<std::string> seeds() {
  std::vector<std::string> keys{"",
                                "product:12345",
                                "a\\x41\\~\\...\r\n\x1b[0m\x7f\xc2\x85",
                                "caf\xc3\xa9:\xf0\x9f\x94\xa5\xe2\x80\xae\xed\xa0\x80\xff",
                                "session:q7Zk2VbX9mLr4TfWc8HsJ1nd:cart",
                                std::string(250, ':') + "\xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e",
                                std::string(300, '\x01')};
  for (unsigned shape = 0; shape < 4; ++shape)
    keys.push_back("user:" + make_secret({.variant = shape, .seed = shape + 1}) + ":cart");
  std::vector<std::string> inputs;
  for (const std::string& key : keys)
    for (std::size_t property = 0; property < kProperties.size(); ++property)
      inputs.push_back(make_input(property, inputs.size(), key));
  return inputs;
}

}  // namespace hotkeyd::fuzz
