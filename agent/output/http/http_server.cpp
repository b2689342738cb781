#include "output/http/http_server.hpp"

#include <fmt/core.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <boost/url/parse.hpp>
#include <cerrno>
#include <deque>
#include <thread>

#include "base/log.hpp"

namespace hotkeyd {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using Client = std::shared_ptr<boost::beast::tcp_stream>;
using Head = http::request<http::empty_body>;

constexpr std::uint32_t kMostHeadBytes = 16 << 10;
constexpr auto kTimeForHead = 3s;
constexpr auto kTimeForAnswer = 60s;
constexpr std::size_t kMostConnections = 128;
constexpr std::size_t kMostUnsentAnswers = 16;
constexpr std::size_t kMostWaitingForDisk = 32;

// Clients that hold something scarce. The oldest makes way, so stalled ones keep nobody out.
class ClientLimit {
 public:
  explicit ClientLimit(std::size_t places) : places_(places) {}

  void admit(const Client& client) {
    std::erase_if(clients_, [](const auto& held) { return held.expired(); });
    clients_.emplace_back(client);
    if (clients_.size() <= places_) return;
    clients_.front().lock()->close();
    clients_.pop_front();
  }

 private:
  std::size_t places_;
  std::deque<Client::weak_type> clients_;
};

[[noreturn]] void fail_to_listen(const ListenAddress& address, const error_code& error) {
  const bool is_v6 = address.host.find(':') != std::string::npos;
  const std::string cause = fmt::format(
      "cannot listen on {}:{}: ", is_v6 ? '[' + address.host + ']' : address.host, address.port);
  switch (error.value()) {
    case EADDRINUSE:
      throw PortBusy(
          cause + "the port is already in use",
          "stop what holds it (perhaps another hotkeyd), or choose another with --listen");
    case EADDRNOTAVAIL:
      throw Failure(cause + "this host does not have that address",
                    "give --listen one of its own, such as 127.0.0.1");
    case EACCES:
      throw Failure(cause + "permission denied", "give --listen a port from 1024 up");
    default:
      throw Failure(cause + error.message(), "choose another address with --listen");
  }
}

http::response<http::string_body> message_of(HttpResponse response, bool with_body) {
  http::response<http::string_body> message;
  message.result(response.status);
  message.set(http::field::content_type, response.content_type);
  message.set(http::field::allow, "GET, HEAD");
  message.set(http::field::cache_control, "no-store");
  message.set("Content-Security-Policy", "frame-ancestors 'none'");
  message.set("X-Content-Type-Options", "nosniff");
  message.keep_alive(false);
  message.content_length(response.body.size());
  if (with_body) message.body() = std::move(response.body);
  return message;
}

}  // namespace

// One thread serves every socket, and another reads the disk.
class HttpServer::Service {
 public:
  Service(const ListenAddress& address, HttpRoutes& routes)
      : routes_(routes), acceptor_(io_, {asio::ip::make_address(address.host), address.port}) {
    asio::co_spawn(io_, accept(), asio::detached);
    thread_ = std::jthread([this] { io_.run(); });
  }
  ~Service() { io_.stop(); }

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  asio::awaitable<void> accept() {
    for (asio::steady_timer rest(io_);;) {
      error_code error;
      tcp::socket socket =
          co_await acceptor_.async_accept(asio::redirect_error(asio::use_awaitable, error));
      if (error) {  // such as a lack of descriptors, which a retry at once would meet again
        rest.expires_after(100ms);
        co_await rest.async_wait(asio::use_awaitable);
        continue;
      }
      socket.set_option(tcp::no_delay(true), error);
      const auto client = std::make_shared<Client::element_type>(std::move(socket));
      connections_.admit(client);
      asio::co_spawn(io_, serve(client), asio::detached);
    }
  }

  // An error on the socket throws, which ends it and closes the connection.
  asio::awaitable<void> serve(Client client) {  // NOLINT(performance-unnecessary-value-param)
    boost::beast::flat_buffer buffer;
    http::request_parser<http::empty_body> parser;
    parser.header_limit(kMostHeadBytes);
    parser.body_limit(boost::none);  // a body is never read
    error_code error;
    client->expires_after(kTimeForHead);
    co_await http::async_read_header(*client, buffer, parser,
                                     asio::redirect_error(asio::use_awaitable, error));
    if (!client->socket().is_open() || error == http::error::end_of_stream) co_return;

    HttpResponse response{400, "The request is malformed, or its head is over 16 KiB.\n"};
    if (!error) response = co_await answer(parser.get());
    auto message = message_of(std::move(response), parser.get().method() != http::verb::head);
    answers_.admit(client);
    client->expires_after(kTimeForAnswer);
    co_await http::async_write(*client, message, asio::use_awaitable);
    // Closing with input unread would reset the connection, and lose what is still on its way.
    client->socket().shutdown(tcp::socket::shutdown_send);
    client->expires_after(kTimeForHead);
    for (buffer.clear();;)
      co_await client->async_read_some(buffer.prepare(kMostHeadBytes), asio::use_awaitable);
  }

  asio::awaitable<HttpResponse> answer(const Head& head) {
    const auto target = boost::urls::parse_uri_reference(head.target());
    if (!target) co_return HttpResponse{400, "The URL is malformed; percent-encode it.\n"};
    const std::string path = target->path();
    const auto parameter = target->params().find("name");
    const std::string name = parameter == target->params().end() ? "" : (*parameter).value;
    HttpRequest request{.method = head.method_string(), .path = path, .name = name};
    if (head.count(http::field::host) > 0) request.host = head[http::field::host];

    if (!HttpRoutes::reads_disk(path)) co_return co_await route(request);
    if (waiting_for_disk_ == kMostWaitingForDisk)
      co_return HttpResponse{503, "Too many requests wait for the history; try again.\n"};
    ++waiting_for_disk_;
    HttpResponse response = co_await asio::co_spawn(disk_, route(request), asio::use_awaitable);
    --waiting_for_disk_;
    co_return response;
  }

  asio::awaitable<HttpResponse> route(const HttpRequest& request) {
    try {
      co_return routes_.answer(request, std::chrono::steady_clock::now());
    } catch (const std::exception& error) {
      log::error("cannot answer an HTTP request: " + escape(error.what()));
    }
    co_return HttpResponse{500, "The agent's log has the cause.\n"};
  }

  HttpRoutes& routes_;
  asio::io_context io_{1};
  tcp::acceptor acceptor_;
  std::uint16_t port_ = acceptor_.local_endpoint().port();
  ClientLimit connections_{kMostConnections};
  ClientLimit answers_{kMostUnsentAnswers};
  std::size_t waiting_for_disk_ = 0;
  // Last, so that the threads end before what they use is destroyed.
  asio::thread_pool disk_{1};
  std::jthread thread_;
};

HttpServer::HttpServer(const ListenAddress& address, bool web, Naming naming, HistorySource history)
    : routes_(address, web, naming, std::move(history)) {
  try {
    service_ = std::make_unique<Service>(address, routes_);
  } catch (const boost::system::system_error& error) {
    fail_to_listen(address, error.code());
  }
}

HttpServer::~HttpServer() = default;

void HttpServer::publish(std::shared_ptr<const Snapshot> snapshot) {
  routes_.publish(std::move(snapshot), std::chrono::steady_clock::now());
}

std::uint16_t HttpServer::port() const { return service_->port(); }

}  // namespace hotkeyd
