#include "output/http_server.hpp"

#include <civetweb.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <future>
#include <system_error>

#include "model/log.hpp"

namespace hotkeyd {
namespace {

// civetweb tells of a failed bind only through its log callback, on the thread that starts it.
int& first_logged_errno() {
  thread_local int error = 0;
  return error;
}

std::string endpoint_text(const ListenAddress& address) {
  if (address.host.find(':') == std::string::npos) {
    return fmt::format("{}:{}", address.host, address.port);
  }
  return fmt::format("[{}]:{}", address.host, address.port);
}

[[noreturn]] void fail_to_listen(const std::string& endpoint, int error) {
  const std::string cause = "cannot listen on " + endpoint + ": ";
  switch (error) {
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
      throw Failure(cause + (error == 0 ? "the HTTP server did not start"
                                        : std::generic_category().message(error)),
                    "choose another address with --listen; --log-level debug shows more");
  }
}

void send_response(mg_connection* connection, const HttpResponse& response, bool with_body) {
  const std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nAllow: GET, HEAD\r\n"
      "Content-Security-Policy: frame-ancestors 'none'\r\n"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
      response.status, mg_get_response_code_text(connection, response.status),
      response.content_type, response.body.size());
  mg_write(connection, head.data(), head.size());
  if (with_body) mg_write(connection, response.body.data(), response.body.size());
}

// Answers every request, so civetweb's own handlers for files and scripts never run.
int on_request(mg_connection* connection) {
  // Otherwise civetweb reads the request's body to its end, for as long as a client drips it.
  mg_disable_connection_keep_alive(connection);
  const mg_request_info& info = *mg_get_request_info(connection);
  HttpRequest request{.method = info.request_method, .path = info.local_uri};
  if (const char* host = mg_get_header(connection, "Host")) request.host = host;
  const std::string_view query = info.query_string == nullptr ? "" : info.query_string;
  std::array<char, 1024> name{};
  if (mg_get_var(query.data(), query.size(), "name", name.data(), name.size()) > 0) {
    request.name = name.data();
  }
  try {
    const HttpResponse response =
        static_cast<HttpRoutes*>(info.user_data)->answer(request, std::chrono::steady_clock::now());
    send_response(connection, response, request.method != "HEAD");
    return response.status;
  } catch (const std::exception& error) {  // it must not unwind through C
    log::error("cannot answer an HTTP request: " + escape(error.what()));
    mg_send_http_error(connection, 500, "%s", "The agent's log has the cause.");
    return 500;
  }
}

int on_message(const mg_connection* /*connection*/, const char* message) {
  if (first_logged_errno() == 0) first_logged_errno() = errno;
  log::debug("HTTP: " + escape(message));
  return 1;
}

}  // namespace

HttpServer::HttpServer(const ListenAddress& address, bool web, Naming naming, HistorySource history)
    : host_(address.host),
      routes_(address, web, naming, std::move(history)),
      context_(nullptr, mg_stop) {
  const std::string endpoint = endpoint_text(address);
  if (endpoint.starts_with('[') && mg_check_feature(MG_FEATURES_IPV6) == 0) {
    throw Failure("cannot listen on " + endpoint + ": this system's civetweb library has no IPv6",
                  "give --listen an IPv4 address, such as 127.0.0.1");
  }
  // clang-format off
  auto options = std::to_array<const char*>({
      "listening_ports", endpoint.c_str(),
      "num_threads", "8",  // a few stalled clients leave some for the scrape
      "request_timeout_ms", "3000",  // for the whole head, and for each stall of the response
      "max_request_size", "16384",
      "enable_keep_alive", "no",
      "tcp_nodelay", "1",
      nullptr});
  // clang-format on
  mg_callbacks callbacks{};
  callbacks.begin_request = on_request;
  callbacks.log_message = on_message;
  first_logged_errno() = 0;
  context_.reset(mg_start(&callbacks, &routes_, options.data()));
  if (!context_) fail_to_listen(endpoint, first_logged_errno());
}

// civetweb notices a stop only when its two-second poll returns, so give it a connection to accept.
HttpServer::~HttpServer() {
  const std::uint16_t own_port = port();
  const auto stopped = std::async(std::launch::async, [this] { context_.reset(); });
  while (stopped.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
    std::array<char, 128> error{};
    mg_connection* knock =
        mg_connect_client(host_.c_str(), own_port, 0, error.data(), error.size());
    if (knock == nullptr) break;  // the listener has closed
    mg_close_connection(knock);
  }
}

void HttpServer::publish(std::shared_ptr<const Snapshot> snapshot) {
  routes_.publish(std::move(snapshot), std::chrono::steady_clock::now());
}

std::uint16_t HttpServer::port() const {
  mg_server_port listener{};
  mg_get_server_ports(context_.get(), 1, &listener);
  return static_cast<std::uint16_t>(listener.port);
}

}  // namespace hotkeyd
