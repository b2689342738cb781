#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hotkeyd::bench {

enum class Read : std::uint8_t { get, mget, evalsha };
enum class Transport : std::uint8_t { tcp, unix_socket, tls };

constexpr std::string_view kScript = "return redis.call('GET', KEYS[1])";

// Requests back to back, made beforehand.
struct Stream {
  struct Pipeline {
    std::size_t end = 0;  // in `bytes`
    std::size_t reply_bytes = 0;
    std::size_t planted = 0;  // how often it names the planted key
  };

  std::string bytes;
  std::vector<Pipeline> pipelines;
};

// The shape of a load.
struct Workload {
  static constexpr std::size_t kKeysInMget = 100;

  Read read = Read::get;
  double write_share = 0;  // of the requests, which are SET
  double miss_share = 0;   // of the keys read
  std::size_t most_keys = 1'000'000;
  double zipf_exponent = 0.99;
  std::size_t key_size = 16;
  std::size_t value_size = 64;
  std::size_t connections = 50;
  bool reconnects = false;  // after every pipeline
  std::size_t depth = 1;
  Transport transport = Transport::tcp;
  std::size_t io_threads = 1;
  std::size_t planted_one_in = 0;  // the planted key takes exactly one access in so many; 0: none

  // Fewer than `most_keys` where they would not fit in memory.
  std::size_t keys() const;
  // Index 0 is the most popular key. The planted key comes after the last, and absent ones after
  // it.
  std::string key(std::size_t index) const;
  std::string planted_key() const { return key(keys()); }
  std::string value() const;

  // The same on every call.
  Stream stream(std::size_t most_accesses = 1'000'000) const;
};

}  // namespace hotkeyd::bench
