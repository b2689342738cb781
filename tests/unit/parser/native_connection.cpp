#include "unit/parser/native_connection.hpp"

#include <sys/uio.h>

#include <cstring>
#include <utility>

#include "decode/decoder.hpp"

namespace hotkeyd {
namespace {

std::unique_ptr<char[]> exact_copy(std::string_view bytes) {
  auto copy = std::make_unique_for_overwrite<char[]>(bytes.size());
  bytes.copy(copy.get(), bytes.size());
  return copy;
}

}  // namespace

NativeAgent::NativeAgent() : decoder(new Decoder(*this)) {}
NativeAgent::~NativeAgent() = default;

void NativeAgent::drain() {
  constexpr std::uint64_t kMinute = 60'000'000'000;
  decoder->expire(now_ns += kMinute);
}

void NativeAgent::take_request(const RequestSample& request) {
  requests.push_back({request, std::string(request.client_name)});
}

void NativeAgent::take_key(const RequestSample& /*request*/, const KeySample& key) {
  requests.back().keys.push_back(
      {std::string(key.captured), key.length, key.bytes_out, key.outcome});
}

void NativeAgent::take_blindness(int /*pid*/, const Blindness& blindness) {
  unparsed_bytes += blindness.unparsed_bytes;
  unparsed_commands += blindness.unparsed_commands;
}

NativeConnection::NativeConnection(NativeAgent& agent) : agent_(agent) {
  static std::uint64_t inodes = 0;
  socket_.header.connection = ++inodes;
  socket_.commands = &CommandCatalog::instance().table();
  socket_.send = send;
  socket_.owner = this;
}

void NativeConnection::read(std::string_view bytes, std::uint32_t weight) {
  if (bytes.empty()) return;
  // As in the server's buffer, the end of an unfinished request comes before the read.
  const auto buffer = exact_copy(std::exchange(last_byte_, bytes.back()) + std::string(bytes));
  if (weight == 0 && !native_needs_read(&socket_)) {
    skip_read();
    return;
  }
  socket_.header.time_ns = ++agent_.now_ns;
  native_read(&socket_, &buffer[1], bytes.size(), weight, std::exchange(at_first_byte_, false));
}

void NativeConnection::skip_read() {
  at_first_byte_ = false;
  native_skip_read(&socket_);
}

void NativeConnection::write(std::string_view bytes) {
  if (bytes.empty()) return;
  socket_.header.time_ns = ++agent_.now_ns;
  native_write(&socket_, exact_copy(bytes).get(), bytes.size(), false);
}

void NativeConnection::writev(const std::vector<std::string_view>& segments,
                              std::optional<std::size_t> sent) {
  std::vector<std::unique_ptr<char[]>> copies;
  std::vector<iovec> vectors(segments.size());
  std::size_t size = 0;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    vectors[i] = {copies.emplace_back(exact_copy(segments[i])).get(), segments[i].size()};
    size += segments[i].size();
  }
  size = sent.value_or(size);
  if (size == 0) return;
  socket_.header.time_ns = ++agent_.now_ns;
  native_write(&socket_, vectors.data(), size, true);
}

bool NativeConnection::send(void* owner, const void* chunk, __u32 size) {
  const auto& self = *static_cast<NativeConnection*>(owner);
  const std::string_view bytes(static_cast<const char*>(chunk), size);
  if (!self.admit(bytes)) return false;
  const auto copy = exact_copy(bytes);
  self.agent_.decoder->take_chunk(std::as_bytes(std::span(copy.get(), size)));
  return true;
}

}  // namespace hotkeyd
