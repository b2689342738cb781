// Attaches and detaches the hook as fast as it can while it keeps a Redis busy, and prints as JSON
// the keys that it saw and what the kernel held before and after. It needs a machine to itself.
// Usage: many_looks socket|syscall LOOKS REDIS_PID REDIS_PORT REDIS_SOCKET
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <system_error>
#include <thread>

#include "app/tap.hpp"
#include "base/descriptor.hpp"

// Last, since it uses the shared structs without including them.
#include "hotkeyd.skel.h"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

void require(bool succeeded, const char* step) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), step);
}

template <typename Address>
Descriptor connect_to(int family, const Address& address) {
  Descriptor client(socket(family, SOCK_STREAM, 0));
  require(connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0,
          "connect");
  return client;
}

Descriptor connect_to_port(std::uint16_t port) {
  Descriptor client = connect_to(AF_INET, sockaddr_in{.sin_family = AF_INET,
                                                      .sin_port = htons(port),
                                                      .sin_addr = {htonl(INADDR_LOOPBACK)}});
  const int on = 1;
  setsockopt(client.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  return client;
}

Descriptor connect_to_path(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  return connect_to(AF_UNIX, address);
}

std::string request(std::initializer_list<std::string_view> words) {
  std::string text = fmt::format("*{}\r\n", words.size());
  for (const std::string_view word : words) text += fmt::format("${}\r\n{}\r\n", word.size(), word);
  return text;
}

// Its value looks like parts of requests, to tempt a parser that has lost its place.
std::string pipeline(const std::string& name) {
  std::string value;
  while (value.size() < 1000) value += "GET decoy\r\n$3\r\nGET\r\n$5\r\ndecoy\r\n*2\r\n:1\r\n";
  std::string text = request({"SET", name + ":written", value});
  for (int i = 0; i < 20; ++i) text += request({"GET", name + ":pipelined"});
  return text + request({"MGET", name + ":first", name + ":second"}) + request({"PING"});
}

// In pieces of any length, so that reads begin and end within keys and values.
void send_pipelines(const std::stop_token& stop, Descriptor client, const std::string& name) {
  const std::string text = pipeline(name);
  std::minstd_rand random(client.get());
  while (!stop.stop_requested()) {
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view piece = rest.substr(0, 1 + (random() % 1000));
      require(write_all(client.get(), piece), "write");
      rest.remove_prefix(piece.size());
      std::this_thread::sleep_for(3ms);
    }
    for (std::string replies; !replies.ends_with("+PONG\r\n");) {
      std::array<char, 1024> buffer{};
      const ssize_t size = read(client.get(), buffer.data(), buffer.size());
      require(size > 0, "read");
      replies.append(buffer.data(), size);
    }
  }
}

class Witness : public SampleSink {
 public:
  void take_request(const RequestSample& /*request*/) override {}
  void take_key(const RequestSample& request, const KeySample& key) override {
    ++keys[fmt::format("{} {}", request.command->name, key.captured)];
  }
  void take_blindness(int /*pid*/, const Blindness& /*blindness*/) override {}

  std::map<std::string, int> keys;
};

int count_objects(int (*next_id)(__u32, __u32*)) {
  int count = 0;
  for (__u32 id = 0; next_id(id, &id) == 0;) ++count;
  return count;
}

long slab_kilobytes() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word && word != "SUnreclaim:";) continue;
  long kilobytes = 0;
  require(static_cast<bool>(meminfo >> kilobytes), "read /proc/meminfo");
  return kilobytes;
}

json holdings() {
  std::this_thread::sleep_for(1s);  // the kernel frees things after a grace period
  return {{"links", count_objects(bpf_link_get_next_id)},
          {"programs", count_objects(bpf_prog_get_next_id)},
          {"maps", count_objects(bpf_map_get_next_id)},
          {"descriptors", std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})},
          {"slab_kilobytes", slab_kilobytes()}};
}

// Probes does not show the counts, but they lie in the same mapping as its table of servers.
bool follows_any_socket(Probes& probes) {
  using Globals = std::remove_pointer_t<decltype(hotkeyd_bpf::bss)>;
  const char* start = reinterpret_cast<char*>(&probes.servers()) - offsetof(Globals, server_table);
  return std::ranges::any_of(reinterpret_cast<const Globals*>(start)->followed_counts,
                             [](std::uint32_t word) { return word != 0; });
}

// In the agent's order, but with no time for the last replies, so that runs are cut short.
void look(Capture& capture, Tap& tap) {
  capture.probes().set_attached(true);
  require(capture.probes().is_attached(), "attach");
  tap.start({});
  std::this_thread::sleep_for(2ms);
  tap.lose_track();
  capture.probes().set_attached(false);
  capture.drain();
  capture.end_look();
}

json run(Hook hook, int looks, int pid, std::uint16_t port, const std::string& path) {
  constexpr int kWarmUpLooks = 50;
  Witness witness;
  Capture capture({.hook = hook}, witness, [](auto&&...) {});
  const auto tap = Tap::open(capture, pid, {.client = port}, witness);
  json result{{"hook", capture.hook_name()}};
  {
    const std::jthread tcp(send_pipelines, connect_to_port(port), "tcp");
    const std::jthread local(send_pipelines, connect_to_path(path), "unix");
    for (int i = 0; i < kWarmUpLooks; ++i) look(capture, *tap);
    result["before"] = holdings();
    witness.keys.clear();
    int cut_short = 0;
    for (int i = 0; i < looks; ++i) {
      look(capture, *tap);
      cut_short += follows_any_socket(capture.probes()) ? 1 : 0;
    }
    result["looks_cut_short"] = cut_short;
    result["after"] = holdings();
    // A count stays up until the hook next sees its socket, here as the clients leave.
    capture.probes().set_attached(true);
  }
  std::this_thread::sleep_for(1s);
  result["still_follows"] = follows_any_socket(capture.probes());
  capture.finish();
  result["keys"] = witness.keys;
  return result;
}

}  // namespace
}  // namespace hotkeyd

int main(int count, char** words) try {
  using hotkeyd::Hook;
  const std::vector<std::string> arguments(words + 1, words + count);
  const auto result = hotkeyd::run(arguments.at(0) == "socket" ? Hook::socket : Hook::syscall,
                                   std::stoi(arguments.at(1)), std::stoi(arguments.at(2)),
                                   std::stoi(arguments.at(3)), arguments.at(4));
  std::puts(result.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace).c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "many_looks: %s\n", error.what());
  return 1;
}
