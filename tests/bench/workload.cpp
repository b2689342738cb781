#include "workload.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace hotkeyd::bench {
namespace {

constexpr std::string_view kKeyPrefix = "product:";
constexpr std::size_t kKeyDigits = 8;
constexpr std::size_t kMostStoredBytes = 128 << 20;
constexpr std::size_t kMostStreamBytes = 128 << 20;

std::string bulk(std::string_view text) { return fmt::format("${}\r\n{}\r\n", text.size(), text); }

std::discrete_distribution<std::size_t> zipf(std::size_t keys, double exponent) {
  std::vector<double> weights(keys);
  for (std::size_t index = 0; index < keys; ++index)
    weights[index] = std::pow(index + 1, -exponent);
  return {weights.begin(), weights.end()};
}

std::string script_digest() {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(kScript.data()), kScript.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

class StreamWriter {
 public:
  explicit StreamWriter(const Workload& workload)
      : workload_(workload),
        popularity_(zipf(workload.keys(), workload.zipf_exponent)),
        value_(bulk(workload.value())) {}

  Stream write(std::size_t most_accesses) && {
    while (accesses_ < most_accesses && stream_.bytes.size() < kMostStreamBytes) {
      stream_.pipelines.emplace_back();
      for (std::size_t count = 0; count < workload_.depth; ++count) add_request();
      stream_.pipelines.back().end = stream_.bytes.size();
    }
    return std::move(stream_);
  }

 private:
  bool chance(double share) { return std::bernoulli_distribution(share)(random_); }

  void add_request() {
    if (chance(workload_.write_share)) {
      add("*3\r\n$3\r\nSET\r\n", "+OK\r\n");
      add(bulk(workload_.key(next_index())) + value_, "");
    } else if (workload_.read == Read::mget) {
      add(fmt::format("*{}\r\n$4\r\nMGET\r\n", Workload::kKeysInMget + 1),
          fmt::format("*{}\r\n", Workload::kKeysInMget));
      for (std::size_t count = 0; count < Workload::kKeysInMget; ++count) add_key_to_read();
    } else {
      add(workload_.read == Read::get ? "*2\r\n$3\r\nGET\r\n" : evalsha_, "");
      add_key_to_read();
    }
  }

  void add_key_to_read() {
    const std::size_t index = next_index();
    if (index != workload_.keys() && chance(workload_.miss_share))
      add(bulk(workload_.key(index + workload_.keys() + 1)), "$-1\r\n");
    else
      add(bulk(workload_.key(index)), value_);
  }

  void add(std::string_view request, std::string_view reply) {
    stream_.bytes += request;
    stream_.pipelines.back().reply_bytes += reply.size();
  }

  std::size_t next_index() {
    const std::size_t at = accesses_++;
    const std::size_t block = workload_.planted_one_in;
    // A random place in each block, so that no sampler can fall into step with the planted key.
    if (block && at % block == 0) planted_at_ = at + (random_() % block);
    if (at != planted_at_) return popularity_(random_);
    ++stream_.pipelines.back().planted;
    return workload_.keys();
  }

  const Workload& workload_;
  std::mt19937_64 random_{1};
  std::discrete_distribution<std::size_t> popularity_;
  std::string value_;
  std::string evalsha_ = "*4\r\n$7\r\nEVALSHA\r\n" + bulk(script_digest()) + bulk("1");
  std::size_t accesses_ = 0;
  std::size_t planted_at_ = SIZE_MAX;
  Stream stream_;
};

}  // namespace

std::size_t Workload::keys() const {
  return std::min(most_keys, kMostStoredBytes / (key_size + value_size));
}

std::string Workload::key(std::size_t index) const {
  const std::string_view prefix = kKeyPrefix.substr(0, key_size - kKeyDigits);
  return fmt::format("{}{:0{}}{:k<{}}", prefix, index, kKeyDigits, "",
                     key_size - prefix.size() - kKeyDigits);
}

std::string Workload::value() const { return std::string(value_size, 'v'); }

Stream Workload::stream(std::size_t most_accesses) const {
  return StreamWriter(*this).write(most_accesses);
}

}  // namespace hotkeyd::bench
