#include "unit/parser/traffic.hpp"

#include <array>
#include <cctype>
#include <sstream>

namespace hotkeyd {
namespace {

// K stands for a key, V for a value or password, and E for the empty string.
constexpr std::array kShapes{"get K",
                             "set K V",
                             "hset K V V",
                             "georadiusbymember_ro K V 1 km",
                             "rename K K",
                             "mget K K K",
                             "del K K K K",
                             "blpop K K 0",
                             "mset K V K V",
                             "json.mset K V V K V V",
                             "bitop and K K K",
                             "object encoding K",
                             "object help",
                             "zunion 2 K K weights 1 2",
                             "msetex 2 K V K V ex 5",
                             "eval V 0 V",
                             "evalsha V 1 K V",
                             "eval V 10 K K K K K K K K K K V",
                             "eval V x V",
                             "zunionstore K 2 K K aggregate V",
                             "xread count 2 streams K K 0 0",
                             "xreadgroup group streams streams noack streams K 0",
                             "sort K by store get store store K alpha",
                             "georadius K 1 2 3 km storedist K",
                             "georadiusbymember K store 3 km store K",
                             "migrate V 1 K 0 5 auth V",
                             "migrate V 1 E 0 5 auth keys keys K K",
                             "migrate V 1 E 0 5 copy auth2 keys V keys K",
                             "stralgo lcs keys K K len",
                             "stralgo lcs strings keys V",
                             "auth V",
                             "auth V V",
                             "hello 3 auth setname V",
                             "config set requirepass V",
                             "acl setuser V V",
                             "client kill V",
                             "publish V V",
                             "get",
                             "scan 0",
                             "ping",
                             "V V V"};

std::string in_hex(unsigned char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  return {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
}

}  // namespace

std::string bulk(const std::string& text) {
  return "$" + std::to_string(text.size()) + "\r\n" + text + "\r\n";
}

std::string array(const Words& words) {
  std::string wire = "*" + std::to_string(words.size()) + "\r\n";
  for (const std::string& word : words) wire += bulk(word);
  return wire;
}

std::string repeat(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

Words keys_of(const SeenRequest& request) {
  Words keys;
  for (const SeenKey& key : request.keys) keys.push_back(key.captured);
  return keys;
}

std::string Traffic::key() {
  if (one_in(8)) return pick({"", "a b", "it's", "\\x41", "\"", "streams", "\r\n*1\r\n", "\a\b\t"});
  const std::size_t size =
      one_in(150) ? HK_MAX_KEY_BYTES - 2 + below(5) : 1 + below(one_in(4) ? 200 : 26);
  const bool binary = one_in(3);
  std::string key(size, 'k');
  for (char& byte : key) {
    const auto drawn = static_cast<char>(binary ? below(256) : 'a' + below(26));
    if (drawn != kMarker) byte = drawn;
  }
  return key;
}

std::string Traffic::value() {
  std::string value(1 + below(one_in(40) ? 20'000 : 40), kMarker);
  return value;
}

std::string Traffic::any_case(std::string word) {
  for (char& letter : word)
    if (one_in(2)) letter = static_cast<char>(std::toupper(letter));
  return word;
}

std::string Traffic::inline_word(const std::string& word) {
  const auto lacks = [&](std::string_view bytes) {
    return word.find('\0') == std::string::npos && word.find_first_of(bytes) == std::string::npos;
  };
  if (!word.empty() && lacks(" \t\r\n\v\f\"'") && !one_in(4)) return word;
  const char quote = lacks("\n\\") && one_in(2) ? '\'' : '"';
  constexpr std::string_view kControls = "\n\r\t\b\a";
  std::string text(1, quote);
  for (const char byte : word) {
    const std::size_t control = kControls.find(byte);
    if (byte == quote || byte == '\\')
      text += {'\\', byte};
    else if (quote == '"' && control != std::string_view::npos)
      text += {'\\', "nrtba"[control]};
    else if (quote == '"' && (byte == '\0' || one_in(8)))
      text += in_hex(byte);
    else
      text += byte;
  }
  return text + quote;
}

TrueRequest Traffic::request() {
  TrueRequest request;
  Words words;
  std::istringstream shape(kShapes[below(kShapes.size())]);
  for (std::string token; shape >> token;) {
    if (words.empty()) request.command = token == "V" ? "other" : token;
    if (token == "K") {
      words.push_back(key());
      // An empty key would be another form of MIGRATE.
      if (request.command == "migrate") words.back() += 'k';
      request.keys.push_back(words.back());
    } else if (token == "V") {
      words.push_back(value());
    } else {
      words.push_back(token == "E" ? "" : any_case(token));
    }
  }
  if (!one_in(3)) {
    request.wire = array(words);
    return request;
  }
  for (const std::string& word : words)
    request.wire +=
        (request.wire.empty() ? pick({"", " "}) : pick({" ", " \t "})) + inline_word(word);
  request.wire += pick({"\r\n", "\n", " \r\n"});
  return request;
}

std::string Traffic::filler() {
  return one_in(6) ? pick({"*0\r\n", "*-1\r\n", "\r\n", "\n", "  \r\n"}) : "";
}

std::string Traffic::reply(int depth) {
  if (one_in(3)) return bulk(value());
  if (depth == 0 || one_in(2))
    return pick({"+OK\r\n", ":0\r\n", ":-12345\r\n", ",3.14\r\n", "#t\r\n", "$0\r\n\r\n", "*0\r\n",
                 "=7\r\ntxt:\r\n*\r\n", "(" + std::string(1 + below(50), '9') + "\r\n",
                 "+" + value() + "\r\n", bulk("$-1\r\n")});
  const std::size_t count = 1 + below(4);
  const std::string type = pick({"*", "~", "%"});
  std::string wire = type + std::to_string(count) + "\r\n";
  for (std::size_t i = 0; i < count * (type == "%" ? 2 : 1); ++i)
    wire += one_in(4) ? pick({"_\r\n", "$-1\r\n", "*-1\r\n", "-ERR\r\n"}) : reply(depth - 1);
  return wire;
}

std::string Traffic::aside() { return pick({">2\r\n", "|1\r\n"}) + bulk("about") + reply(1); }

std::vector<std::string_view> Traffic::split(std::string_view bytes) {
  constexpr std::array<std::size_t, 5> kReaches{2, 9, 70, 1500, 40'000};
  const std::size_t reach = kReaches[below(kReaches.size())];
  std::vector<std::string_view> pieces;
  while (!bytes.empty()) {
    // Long values go by in strides, which leaves the time for the places that matter.
    const std::size_t stride = bytes.substr(0, 100).find_first_not_of(kMarker) < 100 ? 0 : 60;
    pieces.push_back(bytes.substr(0, 1 + stride + below(reach)));
    bytes.remove_prefix(pieces.back().size());
  }
  return pieces;
}

void Traffic::write_somehow(NativeConnection& connection, std::string_view bytes) {
  for (const std::string_view piece : split(bytes)) {
    if (one_in(3)) {
      connection.write(piece);
      continue;
    }
    std::vector<std::string_view> segments = split(piece);
    if (one_in(4)) segments.emplace(segments.begin() + below(segments.size()));
    // The last segment reaches beyond what was sent.
    const std::string longer = std::string(segments.back()) + "-unsent\r\n";
    if (one_in(3)) segments.back() = longer;
    connection.writev(segments, piece.size());
  }
}

}  // namespace hotkeyd
