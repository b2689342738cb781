#include "decode/backlog.hpp"

#include <algorithm>
#include <cstring>

#include "hotkeyd/limits.h"

namespace hotkeyd {
namespace {

template <typename Record>
Record take(std::span<const std::byte>& records) {
  Record record{};
  std::memcpy(&record, records.data(), sizeof(record));
  records = records.subspan(sizeof(record));
  return record;
}

template <typename Container>
std::size_t bytes_held(const Container& container) {
  return container.capacity() * sizeof(typename Container::value_type);
}

}  // namespace

void Backlog::decode(std::span<const std::byte> records, std::uint64_t time_ns) {
  while (!records.empty()) {
    const auto type = std::to_integer<int>(records.front());
    if (type == HK_RECORD_COMMAND) {
      end_request(take<hk_command_record>(records), time_ns);
    } else if (type == HK_RECORD_ELEMENT) {
      elements_.push_back(take<hk_reply_record>(records));
    } else if (type == HK_RECORD_REPLY) {
      const auto end = static_cast<std::uint32_t>(elements_.size());
      replies_.push_back(
          {take<hk_reply_record>(records), open_elements_, end - open_elements_, time_ns});
      open_elements_ = end;
    } else {
      const auto piece = take<hk_key_record>(records);
      key_bytes_.append(reinterpret_cast<const char*>(records.data()), piece.size);
      records = records.subspan((piece.size + 7U) & ~7U);
      if (type == HK_RECORD_KEY) end_key(piece.length);
    }
  }
}

void Backlog::end_key(std::uint32_t length) {
  const auto size = static_cast<std::uint32_t>(key_bytes_.size()) - open_key_bytes_;
  if (size != std::min<std::uint32_t>(length, HK_MAX_KEY_BYTES)) {  // its first pieces were lost
    key_bytes_.resize(open_key_bytes_);
    return;
  }
  keys_.push_back({open_key_bytes_, size, length});
  open_key_bytes_ += size;
}

void Backlog::end_request(hk_command_record record, std::uint64_t time_ns) {
  const auto end = static_cast<std::uint32_t>(keys_.size());
  const std::uint32_t lost_keys = record.keys - std::min(record.keys, end - open_keys_);
  record.keys -= lost_keys;
  requests_.push_back({record, open_keys_, lost_keys, time_ns});
  open_keys_ = end;
}

void Backlog::copy_request(const Backlog& from, const Request& request) {
  for (const Key& key : from.keys_of(request)) {
    key_bytes_ += from.bytes_of(key);
    end_key(key.length);
  }
  end_request(request.record, request.time_ns);
  requests_.back().lost_keys = request.lost_keys;
}

void Backlog::drop_whole_requests() {
  if (requests_.empty()) return;
  requests_.clear();
  const std::uint32_t dropped =
      open_keys_ < keys_.size() ? keys_[open_keys_].offset : open_key_bytes_;
  keys_.erase(keys_.begin(), keys_.begin() + open_keys_);
  for (Key& key : keys_) key.offset -= dropped;
  key_bytes_.erase(0, dropped);
  open_keys_ = 0;
  open_key_bytes_ -= dropped;
}

void Backlog::drop_replies() {
  replies_.clear();
  elements_.clear();
  open_elements_ = 0;
}

void Backlog::clear() {
  drop_replies();
  requests_.clear();
  keys_.clear();
  key_bytes_.clear();
  open_keys_ = open_key_bytes_ = 0;
}

bool Backlog::empty() const {
  return requests_.empty() && keys_.empty() && key_bytes_.empty() && replies_.empty() &&
         elements_.empty();
}

std::size_t Backlog::memory() const {
  return sizeof(*this) + bytes_held(requests_) + bytes_held(keys_) + bytes_held(key_bytes_) +
         bytes_held(replies_) + bytes_held(elements_);
}

}  // namespace hotkeyd
