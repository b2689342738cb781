#include "discovery/sockets.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <map>
#include <sstream>
#include <unordered_map>

#include "discovery/procfs.hpp"
#include "model/failure.hpp"

namespace hotkeyd {
namespace {

constexpr int kClusterBusOffset = 10'000;

using DescriptorsByInode = std::unordered_map<std::uint64_t, int>;
using ListenersByDescriptor = std::map<int, Listener>;

DescriptorsByInode socket_descriptors(int pid, bool& io_uring) {
  constexpr std::string_view kPrefix = "socket:[";
  std::array<char, 1> unused{};
  if (readlink(procfs::path(pid, "exe").c_str(), unused.data(), 1) < 0 && errno == EACCES)
    throw Failure(
        fmt::format("may not look at the sockets of process {}", pid),
        "run hotkeyd as root, with sudo, or give it CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH");
  DescriptorsByInode sockets;
  for (const int descriptor : procfs::numbered_entries(procfs::path(pid, "fd"))) {
    const std::string target = procfs::link(pid, fmt::format("fd/{}", descriptor));
    io_uring |= target == "anon_inode:[io_uring]";
    if (target.starts_with(kPrefix))
      sockets[std::stoull(target.substr(kPrefix.size()))] = descriptor;
  }
  return sockets;
}

// The kernel prints an address as 32-bit words in the host's byte order.
std::string address_from(const std::string& hex) {
  std::array<std::uint32_t, 4> words{};
  for (std::size_t i = 0; i < hex.size() / 8; ++i)
    words.at(i) = std::stoul(hex.substr(8 * i, 8), nullptr, 16);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(hex.size() == 8 ? AF_INET : AF_INET6, words.data(), text.data(), text.size());
}

void read_tcp_listeners(const std::string& path, const DescriptorsByInode& owned,
                        ListenersByDescriptor& listeners) {
  std::ifstream table(path);
  std::string line;
  std::getline(table, line);  // the heading
  while (std::getline(table, line)) {
    std::istringstream fields(line);
    std::string skip;
    std::string local;
    std::string state;
    std::uint64_t inode = 0;
    fields >> skip >> local >> skip >> state >> skip >> skip >> skip >> skip >> skip >> inode;
    if (state != "0A") return;  // listeners come first, and the rest can be millions
    const std::size_t colon = local.find(':');
    if (const auto found = owned.find(inode); found != owned.end())
      listeners[found->second] = {
          address_from(local.substr(0, colon)),
          static_cast<std::uint16_t>(std::stoul(local.substr(colon + 1), nullptr, 16)),
          found->second, inode};
  }
}

void read_unix_sockets(const std::string& path, const DescriptorsByInode& owned, Sockets& sockets) {
  constexpr std::string_view kListening = "00010000";
  std::ifstream table(path);
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    std::string skip;
    std::string flags;
    std::uint64_t inode = 0;
    fields >> skip >> skip >> skip >> flags >> skip >> skip >> inode >> std::ws;
    if (!owned.contains(inode)) continue;
    if (flags == kListening)
      std::getline(
          fields,
          sockets.listeners.emplace_back(Listener{.descriptor = owned.at(inode), .inode = inode})
              .address);
    else
      sockets.unix_connections.push_back(inode);
  }
}

}  // namespace

Sockets sockets_of(int pid) {
  Sockets sockets;
  const DescriptorsByInode owned = socket_descriptors(pid, sockets.io_uring);
  ListenersByDescriptor tcp;
  read_tcp_listeners(procfs::path(pid, "net/tcp"), owned, tcp);
  read_tcp_listeners(procfs::path(pid, "net/tcp6"), owned, tcp);
  for (const auto& [descriptor, listener] : tcp) {
    const auto its_client_port = [port = listener.port](const auto& other) {
      return other.second.port + kClusterBusOffset == port;
    };
    if (std::ranges::none_of(tcp, its_client_port))
      sockets.listeners.push_back(listener);
    else
      sockets.cluster_bus = listener.port;
  }
  read_unix_sockets(procfs::path(pid, "net/unix"), owned, sockets);
  return sockets;
}

bool still_listens(int pid, const Listener& listener) {
  return procfs::link(pid, fmt::format("fd/{}", listener.descriptor)) ==
         fmt::format("socket:[{}]", listener.inode);
}

}  // namespace hotkeyd
