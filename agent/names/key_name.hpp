#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hotkeyd {

// A key's name, in bounded space.
struct KeyName {
  static constexpr std::size_t kWholeBytes = 256;

  std::string head;          // raw bytes: the name, or the first kWholeBytes of a longer one
  std::uint32_t length = 0;  // of the whole name
  std::uint64_t id = 0;      // key_id(): the same on every host

  [[nodiscard]] bool whole() const { return head.size() == length; }
  bool operator==(const KeyName&) const = default;
};

// `captured` is the name, or the first 8 KiB of a longer one.
std::uint64_t key_id(std::string_view captured, std::uint32_t length);
KeyName make_key_name(std::string_view captured, std::uint32_t length);
inline KeyName make_key_name(std::string_view name) {
  return make_key_name(name, static_cast<std::uint32_t>(name.size()));
}

// Printable UTF-8 stays, a backslash is doubled, and any other byte becomes \xhh.
std::string escape(std::string_view bytes);

enum class Naming : std::uint8_t { real, masked };

// The text that every output shows for a name. Distinct names give distinct texts.
std::string display(const KeyName& name, Naming naming);

}  // namespace hotkeyd
