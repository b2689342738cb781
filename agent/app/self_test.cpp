#include "app/self_test.hpp"

#include <sys/socket.h>

#include <array>
#include <string_view>

#include "app/tap.hpp"
#include "base/descriptor.hpp"
#include "base/failure.hpp"

namespace hotkeyd {
namespace {

constexpr std::string_view kRequest = "*2\r\n$3\r\nGET\r\n$5\r\ncheck\r\n";
constexpr std::string_view kReply = "$-1\r\n";

class Witness : public SampleSink {
 public:
  void take_request(const RequestSample& /*request*/) override {}
  void take_key(const RequestSample& /*request*/, const KeySample& key) override {
    saw_the_miss |= key.captured == "check" && key.outcome == Outcome::miss;
  }
  void take_blindness(int /*pid*/, const Blindness& /*blindness*/) override {}

  bool saw_the_miss = false;
};

bool play_server() {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  const Descriptor client(ends[0]);
  const Descriptor server(ends[1]);
  std::array<char, kRequest.size()> buffer{};
  return write(client.get(), kRequest.data(), kRequest.size()) > 0 &&
         read(server.get(), buffer.data(), buffer.size()) > 0 &&
         write(server.get(), kReply.data(), kReply.size()) > 0;
}

}  // namespace

std::string test_hooks(const Settings& settings) {
  Witness witness;
  Capture capture({.exact = true, .hook = settings.hook, .tls = settings.tls}, witness,
                  [](auto&&...) {});
  const auto tap = Tap::open(capture, getpid(), {}, witness);
  if (tap) tap->start({});
  const bool played = tap && play_server();
  capture.finish();
  if (!played || !witness.saw_the_miss)
    throw Failure("the hooks attached, but did not see a test request",
                  "try the other --hook, and report the kernel's version to hotkeyd's authors");
  return std::string(capture.hook_name());
}

}  // namespace hotkeyd
