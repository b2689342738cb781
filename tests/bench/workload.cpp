#include "workload.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <vector>

namespace hotkeyd::bench {
namespace {

constexpr std::string_view kKeyPrefix = "product:";

std::string bulk(const std::string& text) {
  return fmt::format("${}\r\n{}\r\n", text.size(), text);
}

std::discrete_distribution<std::size_t> zipf(std::size_t keys, double exponent) {
  std::vector<double> weights(keys);
  for (std::size_t index = 0; index < keys; ++index)
    weights[index] = std::pow(index + 1, -exponent);
  return {weights.begin(), weights.end()};
}

}  // namespace

std::string Workload::key(std::size_t index) const {
  return fmt::format("{}{:0{}}", kKeyPrefix, index, key_size - kKeyPrefix.size());
}

std::string Workload::value() const { return std::string(value_size, 'v'); }

std::string Workload::request(std::size_t index) const {
  if (command == Command::get) return "*2\r\n$3\r\nGET\r\n" + bulk(key(index));
  return "*3\r\n$3\r\nSET\r\n" + bulk(key(index)) + bulk(value());
}

std::size_t Workload::reply_size() const {
  return command == Command::get ? bulk(value()).size() : std::string_view("+OK\r\n").size();
}

std::string Workload::requests(std::size_t count) const {
  std::mt19937_64 random(1);
  auto popularity = zipf(keys, zipf_exponent);
  std::string stream;
  stream.reserve(count * request(keys).size());
  std::size_t planted_at = count;
  for (std::size_t at = 0; at < count; ++at) {
    // A random place in each block, so that no sampler can fall into step with the planted key.
    if (planted_one_in && at % planted_one_in == 0) planted_at = at + random() % planted_one_in;
    stream += request(at == planted_at ? keys : popularity(random));
  }
  return stream;
}

}  // namespace hotkeyd::bench
