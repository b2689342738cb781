#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "unit/parser/native_connection.hpp"

// Generated traffic whose true samples are known.
namespace hotkeyd {

using Words = std::vector<std::string>;

// Every value and password is made of this byte, and no key has it.
inline constexpr char kMarker = '\xA5';

std::string bulk(const std::string& text);
std::string array(const Words& words);
std::string repeat(const std::string& text, std::size_t times);
Words keys_of(const SeenRequest& request);

struct TrueRequest {
  std::string command;
  Words keys;
  std::string wire;
};

class Traffic {
 public:
  explicit Traffic(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  std::string pick(const Words& choices) { return choices[below(choices.size())]; }

  TrueRequest request();
  // Bytes that the server takes for no request, or none.
  std::string filler();
  // Any RESP2 or RESP3 value that is neither null nor an error.
  std::string reply(int depth = 3);
  // A push or an attribute.
  std::string aside();

  std::vector<std::string_view> split(std::string_view bytes);
  // Sends `bytes` in any mix of write, writev and short writev.
  void write_somehow(NativeConnection& connection, std::string_view bytes);

 private:
  std::string key();
  std::string value();
  std::string any_case(std::string word);
  std::string inline_word(const std::string& word);

  std::mt19937 random_;
};

}  // namespace hotkeyd
