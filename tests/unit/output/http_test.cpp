#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <span>

#include "fixtures.hpp"
#include "output/http/http_server.hpp"

namespace hotkeyd {
namespace {

using namespace fixtures;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

int status(const char* listen_host, bool web, const HttpRequest& request,
           std::chrono::milliseconds age = 0ms) {
  HttpRoutes routes({listen_host, 9379}, web, Naming::masked);
  routes.publish(std::make_shared<Snapshot>(incident()), SteadyTime());
  return routes.answer(request, SteadyTime(age)).status;
}

TEST(HttpRoutes, OffLoopbackTheReportNeedsWeb) {
  for (const char* host : {"0.0.0.0", "::", "192.0.2.1"}) {
    EXPECT_EQ(status(host, false, {"GET", "/metrics", "cache.example"}), 200);
    EXPECT_EQ(status(host, false, {"GET", "/healthz", "cache.example"}), 200);
    EXPECT_EQ(status(host, false, {"GET", "/api/v1/report"}), 404);
    EXPECT_EQ(status(host, true, {"GET", "/api/v1/report", "cache.example"}), 200);
  }
}

TEST(HttpRoutes, OnLoopbackTheReportRefusesForeignHosts) {
  for (const char* own : {"localhost", "LocalHost:8000", "127.0.0.1:9379", "[::1]:9379"}) {
    EXPECT_EQ(status("::1", false, {"GET", "/api/v1/report", own}), 200) << own;
  }
  for (const char* foreign :
       {"a.example", "localhost.example", "127.0.0.1.example:9379", "[", ""}) {
    EXPECT_EQ(status("127.0.0.1", true, {"GET", "/api/v1/report", foreign}), 403) << foreign;
  }
}

TEST(HttpRoutes, ThePageAndItsDataFollowTheRulesOfTheReport) {
  const Snapshot snapshot = incident();
  for (const char* path : {"/", "/api/v1/servers", "/api/v1/server", "/api/v1/history"}) {
    const auto ask = [&](const char* listen_host, bool web, const char* host) {
      HttpRoutes routes({listen_host, 9379}, web, Naming::masked, [] { return "{}"; });
      routes.publish(std::make_shared<Snapshot>(snapshot), SteadyTime());
      return routes.answer({"GET", path, host, snapshot.servers[0].server}, SteadyTime()).status;
    };
    EXPECT_EQ(ask("127.0.0.1", false, "localhost"), 200) << path;
    EXPECT_EQ(ask("127.0.0.1", true, "a.example"), 403) << path;
    EXPECT_EQ(ask("0.0.0.0", false, "localhost"), 404) << path;
    EXPECT_EQ(ask("0.0.0.0", true, "a.example"), 200) << path;
  }
  EXPECT_EQ(status("127.0.0.1", false, {"GET", "/api/v1/server", "localhost", "other"}), 404);
}

TEST(HttpRoutes, AMissingHistoryIsNotAnEmptyOne) {
  EXPECT_EQ(status("127.0.0.1", false, {"GET", "/api/v1/history"}), 404);
  HttpRoutes routes({}, false, Naming::masked,
                    []() -> std::string { throw Failure("damaged", "move it away"); });
  const HttpResponse response = routes.answer({"GET", "/api/v1/history"}, SteadyTime());
  EXPECT_EQ(response.status, 503);
  EXPECT_EQ(response.body, "damaged; move it away\n");
}

TEST(HttpRoutes, StaleFiguresAreNotServed) {
  for (const char* path : {"/healthz", "/metrics", "/api/v1/report", "/api/v1/servers"}) {
    EXPECT_EQ(status("127.0.0.1", false, {"GET", path}, 4999ms), 200);
    EXPECT_EQ(status("127.0.0.1", false, {"GET", path}, 5000ms), 503);
  }
}

class HttpServerTest : public testing::Test {
 protected:
  HttpServerTest() { server_.publish(std::make_shared<Snapshot>(incident())); }

  int connect_and_send(const std::string& bytes) {
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address{AF_INET, htons(server_.port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    send(client, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    return client;
  }

  static std::string read_to_end(int client) {
    const timeval patience{.tv_sec = 20};
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    std::string reply;
    std::array<char, 4096> buffer{};
    ssize_t size = 0;
    while ((size = read(client, buffer.data(), buffer.size())) > 0)
      reply.append(buffer.data(), size);
    EXPECT_FALSE(size < 0 && errno == EAGAIN) << "the server kept the connection open";
    close(client);
    return reply;
  }

  std::string ask(const std::string& line, const std::string& host = "127.0.0.1") {
    return read_to_end(connect_and_send(line + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n"));
  }

  std::promise<std::string> disk_;
  HttpServer server_{{"127.0.0.1", 0}, false, Naming::masked, [read = disk_.get_future().share()] {
                       return read.get();
                     }};
};

TEST_F(HttpServerTest, ServesTheLatestSnapshot) {
  EXPECT_THAT(ask("GET /healthz"), AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\nok\n")));
  EXPECT_THAT(ask("GET /metrics?x=1"),
              AllOf(HasSubstr("redis_hotkey_hot{"), Not(HasSubstr("resident_memory_bytes 0\n"))));
  EXPECT_THAT(ask("GET /api/v1/report"), EndsWith(golden("report.json")));
  server_.publish(std::make_shared<Snapshot>(idle_snapshot()));
  EXPECT_THAT(ask("GET /metrics"), AllOf(StartsWith("HTTP/1.1 200"), Not(HasSubstr("key="))));
}

TEST_F(HttpServerTest, HeadHasNoBody) {
  EXPECT_THAT(ask("HEAD /metrics"), AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\n")));
}

TEST_F(HttpServerTest, RefusesEverythingElse) {
  EXPECT_THAT(ask("POST /metrics"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("OPTIONS /metrics"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("OPTIONS *"), StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(ask("GET /metrics?name=%zz"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask("no request at all"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(ask("GET /metrics/more"), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask(std::string("GET ") + __FILE__), StartsWith("HTTP/1.1 404"));
  EXPECT_THAT(ask("GET /api/v1/report", "a.example"), StartsWith("HTTP/1.1 403"));
  EXPECT_THAT(ask("GET /healthz", std::string(20'000, 'h')), Not(StartsWith("HTTP/1.1 200")));
}

TEST_F(HttpServerTest, AStalledClientBlocksNobodyAndIsDropped) {
  const int stalled = connect_and_send("GET /met");
  EXPECT_THAT(ask("GET /healthz"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(read_to_end(stalled), Not(StartsWith("HTTP/1.1 200")));
}

TEST_F(HttpServerTest, ASlowDiskHoldsUpOnlyTheHistory) {
  const int waiting = connect_and_send("GET /api/v1/history HTTP/1.0\r\n\r\n");
  EXPECT_THAT(ask("GET /metrics"), StartsWith("HTTP/1.1 200"));
  disk_.set_value("[]");
  EXPECT_THAT(read_to_end(waiting), EndsWith("\r\n\r\n[]"));
}

TEST_F(HttpServerTest, UnreadAnswersMakeWayForNewOnes) {
  const std::string large(8 << 20, ' ');  // more than the sockets take
  disk_.set_value(large);
  std::array<int, 17> clients{};
  for (int& client : clients) {
    client = connect_and_send("GET /api/v1/history HTTP/1.0\r\n\r\n");
    char first = 0;
    ASSERT_EQ(read(client, &first, 1), 1);
  }
  EXPECT_LT(read_to_end(clients[0]).size(), large.size());
  for (const int client : std::span(clients).subspan(1))
    EXPECT_GT(read_to_end(client).size(), large.size());
}

TEST_F(HttpServerTest, InputThatIsNotReadCutsNoAnswerShort) {
  const std::string large(8 << 20, ' ');
  disk_.set_value(large);
  const int client = connect_and_send(
      "GET /api/v1/history HTTP/1.1\r\nContent-Length: 9000\r\n\r\n" + std::string(9000, 'b'));
  EXPECT_GT(read_to_end(client).size(), large.size());
}

TEST_F(HttpServerTest, ABusyPortIsItsOwnFailure) {
  EXPECT_THAT([&] { HttpServer({"127.0.0.1", server_.port()}, false, Naming::masked); },
              ThrowsMessage<PortBusy>(AllOf(HasSubstr("already in use"), HasSubstr("--listen"))));
}

TEST(HttpServer, AnAddressOfAnotherHostIsNamedAsTheCause) {
  // 192.0.2.0/24 is reserved for documentation, so no host has it.
  EXPECT_THAT([] { HttpServer({"192.0.2.1", 0}, false, Naming::masked); },
              ThrowsMessage<Failure>(HasSubstr("does not have that address")));
}

}  // namespace
}  // namespace hotkeyd
