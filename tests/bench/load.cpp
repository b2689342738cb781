#include "load.hpp"

#include <sys/socket.h>
#include <unistd.h>

namespace hotkeyd::bench {
namespace {

constexpr std::chrono::seconds kPatience{10};

}  // namespace

Load::Load(const Server& server, const Workload& workload, std::size_t stream_requests)
    : depth_(workload.depth),
      pipeline_size_(depth_ * workload.request(0).size()),
      replies_size_(depth_ * workload.reply_size()),
      stream_(workload.requests((stream_requests + depth_ - 1) / depth_ * depth_)),
      awaited_bytes_(workload.connections),
      replies_(replies_size_) {
  while (connections_.size() < workload.connections) {
    const Connection& connection = connections_.emplace_back(server.connect(workload.transport));
    if (!connection.connected()) throw std::runtime_error("cannot connect to Redis");
    if (workload.transport == Transport::tls) sessions_.emplace_back(connection.descriptor());
    sockets_.push_back({.fd = connection.descriptor(), .events = POLLIN});
  }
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
      if (now < end) {
        send_pipeline(index);
      } else {
        --busy;
      }
    }
  }
  return pipelines * depth_;
}

void Load::send_pipeline(std::size_t connection) {
  for (const std::size_t end = position_ + pipeline_size_; position_ < end;) {
    const std::span<const char> rest(&stream_[position_], end - position_);
    position_ +=
        sessions_.empty()
            ? checked(send(sockets_[connection].fd, rest.data(), rest.size(), MSG_NOSIGNAL), "send")
            : sessions_[connection].send(rest);
  }
  if (position_ == stream_.size()) position_ = 0;
  awaited_bytes_[connection] = replies_size_;
}

// True once the whole pipeline is answered.
bool Load::receive_pipeline(std::size_t connection) {
  std::size_t& awaited = awaited_bytes_[connection];
  const std::size_t size =
      sessions_.empty()
          ? checked(recv(sockets_[connection].fd, replies_.data(), awaited, 0), "recv")
          : sessions_[connection].receive({replies_.data(), awaited});
  if (size == 0) throw std::runtime_error("Redis closed a connection or sent an unexpected reply");
  awaited -= size;
  return awaited == 0;
}

}  // namespace hotkeyd::bench
