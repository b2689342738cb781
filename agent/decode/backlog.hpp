#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotkeyd/records.h"

namespace hotkeyd {

// One connection's decoded requests and replies, held until they can be paired.
class Backlog {
 public:
  struct Key {
    std::uint32_t offset;
    std::uint32_t size;
    std::uint32_t length;
  };
  struct Request {
    hk_command_record record;  // `keys` is how many are held
    std::uint32_t first_key;
    std::uint32_t lost_keys;
    std::uint64_t time_ns;
  };
  struct Reply {
    hk_reply_record record;
    std::uint32_t first_element;
    std::uint32_t elements;
    std::uint64_t time_ns;
  };

  void decode(std::span<const std::byte> records, std::uint64_t time_ns);
  void copy_request(const Backlog& from, const Request& request);

  // Keeps only the keys of a request that is still arriving.
  void drop_whole_requests();
  void drop_replies();
  void clear();

  [[nodiscard]] std::span<const Request> requests() const { return requests_; }
  [[nodiscard]] std::span<const Reply> replies() const { return replies_; }
  [[nodiscard]] std::span<const Key> keys_of(const Request& request) const {
    return std::span(keys_).subspan(request.first_key, request.record.keys);
  }
  [[nodiscard]] std::string_view bytes_of(const Key& key) const {
    return std::string_view(key_bytes_).substr(key.offset, key.size);
  }
  [[nodiscard]] std::span<const hk_reply_record> elements_of(const Reply& reply) const {
    return std::span(elements_).subspan(reply.first_element, reply.elements);
  }

  [[nodiscard]] bool empty() const;
  [[nodiscard]] std::size_t memory() const;

 private:
  void end_key(std::uint32_t length);
  void end_request(hk_command_record record, std::uint64_t time_ns);

  std::vector<Request> requests_;
  std::vector<Key> keys_;
  std::string key_bytes_;
  std::vector<Reply> replies_;
  std::vector<hk_reply_record> elements_;
  // Where the unfinished request, key and reply begin.
  std::uint32_t open_keys_ = 0;
  std::uint32_t open_key_bytes_ = 0;
  std::uint32_t open_elements_ = 0;
};

}  // namespace hotkeyd
