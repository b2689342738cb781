#include "server.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <hiredis/hiredis.h>
#include <unistd.h>

#include <thread>

namespace hotkeyd::bench {
namespace {

using namespace std::chrono_literals;

int free_port() {
  const int probe = checked(socket(AF_INET, SOCK_STREAM, 0), "socket");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  checked(bind(probe, reinterpret_cast<sockaddr*>(&address), size), "bind");
  checked(getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  close(probe);
  return ntohs(address.sin_port);
}

std::vector<std::string> server_command(const std::string& program, int port,
                                        const std::string& socket_path, int tls_port,
                                        std::size_t io_threads, const Certificate* certificate) {
  // A file name of its own, so that it loads no dump that happens to lie in this folder.
  std::vector<std::string> command{program,
                                   "--bind",
                                   "127.0.0.1",
                                   "--port",
                                   std::to_string(port),
                                   "--unixsocket",
                                   socket_path,
                                   "--io-threads",
                                   std::to_string(io_threads),
                                   "--save",
                                   "",
                                   "--dbfilename",
                                   fmt::format("never-written-{}.rdb", port)};
  if (certificate) {
    command.insert(command.end(),
                   {"--tls-port", std::to_string(tls_port), "--tls-auth-clients", "no",
                    "--tls-cert-file", certificate->path(), "--tls-key-file", certificate->path()});
  }
  return command;
}

}  // namespace

Connection::Connection(redisContext* context) : context_(context, redisFree) {}

bool Connection::connected() const { return context_ && context_->err == 0; }

int Connection::descriptor() const { return context_->fd; }

void Connection::send(const std::vector<std::string>& command) {
  std::vector<const char*> words;
  words.reserve(command.size());
  for (const std::string& word : command) words.push_back(word.c_str());
  redisAppendCommandArgv(context_.get(), words.size(), words.data(), nullptr);
}

std::string Connection::receive() {
  void* received = nullptr;
  if (redisGetReply(context_.get(), &received) != REDIS_OK) {
    throw std::runtime_error(fmt::format("Redis did not answer: {}", context_->errstr));
  }
  const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(received),
                                                           freeReplyObject);
  if (reply->type == REDIS_REPLY_ERROR) {
    throw std::runtime_error(fmt::format("Redis answered: {}", reply->str));
  }
  return {reply->str, reply->len};
}

std::string Connection::call(const std::vector<std::string>& command) {
  send(command);
  return receive();
}

Server::Server(const std::string& program, const Workload& workload, std::optional<int> core,
               const Certificate* certificate)
    : port_(free_port()),
      tls_port_(free_port()),
      socket_path_(fmt::format("/run/hotkeyd-load-{}-{}.sock", getpid(), port_)),
      process_({server_command(program, port_, socket_path_, tls_port_, workload.io_threads,
                               certificate),
                core, &log_, &log_}) {
  await_start();
  fill(workload);
}

Connection Server::connect(Transport transport) const {
  if (transport == Transport::unix_socket)
    return Connection(redisConnectUnix(socket_path_.c_str()));
  return Connection(redisConnect("127.0.0.1", transport == Transport::tls ? tls_port_ : port_));
}

double Server::socket_calls() const {
  const std::string statistics = connect().call({"INFO", "stats"});
  double calls = 0;
  for (const std::string_view name : {"total_reads_processed:", "total_writes_processed:"})
    calls += std::stod(statistics.substr(statistics.find(name) + name.size()));
  return calls;
}

// Redis opens the Unix socket after the port, so the port is then known to be its own.
void Server::await_start() {
  const auto deadline = Clock::now() + 20s;
  while (!connect(Transport::unix_socket).connected()) {
    if (!process_.running() || Clock::now() > deadline) {
      throw std::runtime_error("Redis did not start: " + log_.text());
    }
    std::this_thread::sleep_for(10ms);
  }
}

void Server::fill(const Workload& workload) const {
  constexpr std::size_t kBatch = 1000;
  Connection connection = connect();
  connection.call({"SCRIPT", "LOAD", std::string(kScript)});
  for (std::size_t first = 0; first <= workload.keys(); first += kBatch) {
    const std::size_t end = std::min(first + kBatch, workload.keys() + 1);
    for (std::size_t index = first; index < end; ++index) {
      connection.send({"SET", workload.key(index), workload.value()});
    }
    for (std::size_t index = first; index < end; ++index) connection.receive();
  }
}

}  // namespace hotkeyd::bench
