#include "load.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

namespace hotkeyd::bench {
namespace {

constexpr std::chrono::seconds kPatience{10};
constexpr std::size_t kMostBytesPerReceive = 256 << 10;

}  // namespace

Load::Load(const Server& server, const Workload& workload, const Stream& stream)
    : server_(server),
      workload_(workload),
      stream_(stream),
      clients_(workload.connections),
      sockets_(workload.connections),
      replies_(kMostBytesPerReceive) {
  for (std::size_t index = 0; index < clients_.size(); ++index) connect(index);
}

void Load::connect(std::size_t index) {
  Client& client = clients_[index];
  client.connection = server_.connect(workload_.transport);
  if (!client.connection.connected()) throw std::runtime_error("cannot connect to Redis");
  if (workload_.transport == Transport::tls) client.session.emplace(client.connection.descriptor());
  sockets_[index] = {.fd = client.connection.descriptor(), .events = POLLIN};
}

std::uint64_t Load::run(Seconds length) {
  const auto end = Clock::now() + length;
  for (std::size_t index = 0; index < sockets_.size(); ++index) send_pipeline(index);
  std::uint64_t pipelines = 0;
  for (std::size_t busy = sockets_.size(); busy > 0;) {
    // Never sleeps: Redis would pay for each wake-up, which would flatter every watcher.
    checked(TEMP_FAILURE_RETRY(poll(sockets_.data(), sockets_.size(), 0)), "poll");
    const auto now = Clock::now();
    if (now > end + kPatience) throw std::runtime_error("Redis stopped answering");
    for (std::size_t index = 0; index < sockets_.size(); ++index) {
      if (!sockets_[index].revents || !receive_pipeline(index)) continue;
      ++pipelines;
      round_trips_.push_back(Seconds(now - clients_[index].sent).count());
      if (now < end) {
        send_pipeline(index);
      } else {
        --busy;
      }
    }
  }
  return pipelines * workload_.depth;
}

void Load::send_pipeline(std::size_t index) {
  Client& client = clients_[index];
  client.sent = Clock::now();
  if (workload_.reconnects) connect(index);
  const Stream::Pipeline& pipeline = stream_.pipelines[next_pipeline_];
  std::size_t position = next_pipeline_ ? stream_.pipelines[next_pipeline_ - 1].end : 0;
  while (position < pipeline.end) {
    const std::span<const char> rest(&stream_.bytes[position], pipeline.end - position);
    position +=
        client.session
            ? client.session->send(rest)
            : checked(send(sockets_[index].fd, rest.data(), rest.size(), MSG_NOSIGNAL), "send");
  }
  next_pipeline_ = (next_pipeline_ + 1) % stream_.pipelines.size();
  client.awaited_bytes = pipeline.reply_bytes;
  planted_ += pipeline.planted;
}

// True once the whole pipeline is answered.
bool Load::receive_pipeline(std::size_t index) {
  Client& client = clients_[index];
  const std::span room(replies_.data(), std::min(client.awaited_bytes, replies_.size()));
  // MSG_TRUNC has TCP drop the bytes without copying them.
  const int flags = workload_.transport == Transport::tcp ? MSG_TRUNC : 0;
  const std::size_t size =
      client.session ? client.session->receive(room)
                     : checked(recv(sockets_[index].fd, room.data(), room.size(), flags), "recv");
  if (size == 0) throw std::runtime_error("Redis closed a connection or sent an unexpected reply");
  client.awaited_bytes -= size;
  return client.awaited_bytes == 0;
}

}  // namespace hotkeyd::bench
