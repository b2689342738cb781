#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace hotkeyd::bench {

enum class Command : std::uint8_t { get, set };
enum class Transport : std::uint8_t { tcp, unix_socket, tls };

// The shape of a load. All its requests have one size, and so have all its replies.
struct Workload {
  Command command = Command::get;
  std::size_t keys = 1'000'000;
  double zipf_exponent = 0.99;
  std::size_t key_size = 16;
  std::size_t value_size = 64;
  std::size_t connections = 50;
  std::size_t depth = 1;
  Transport transport = Transport::tcp;
  std::size_t planted_one_in = 0;  // the planted key takes exactly one request in so many; 0: none

  // Index 0 is the most popular key. The planted key comes after the last.
  std::string key(std::size_t index) const;
  std::string planted_key() const { return key(keys); }
  std::string value() const;
  std::string request(std::size_t index) const;
  std::size_t reply_size() const;

  // So many requests, back to back. The same on every call.
  std::string requests(std::size_t count) const;
};

}  // namespace hotkeyd::bench
