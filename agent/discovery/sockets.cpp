#include "discovery/sockets.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <ranges>
#include <sstream>
#include <unordered_map>

#include "discovery/procfs.hpp"

namespace hotkeyd {
namespace {

constexpr int kClusterBusOffset = 10'000;

using DescriptorsByInode = std::unordered_map<std::uint64_t, int>;
using ListenersByDescriptor = std::map<int, Listener>;

DescriptorsByInode socket_descriptors(int pid, bool& io_uring) {
  constexpr std::string_view kPrefix = "socket:[";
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

// Only a cluster's node has a bus: elsewhere, 16379 beside 6379 is a port for TLS. The bus is at
// the usual offset or, given a cluster-port, the listener that was opened last.
std::uint16_t cluster_bus_among(const ListenersByDescriptor& tcp, int pid) {
  if (tcp.empty() || procfs::read(pid, "cmdline").find("[cluster]") == std::string::npos) return 0;
  for (const auto& [bus_descriptor, bus] : tcp | std::views::reverse)
    for (const auto& [descriptor, client] : tcp)
      if (client.port + kClusterBusOffset == bus.port) return bus.port;
  const std::uint16_t last = tcp.rbegin()->second.port;
  return last == tcp.begin()->second.port ? 0 : last;
}

}  // namespace

Sockets sockets_of(int pid) {
  Sockets sockets;
  const DescriptorsByInode owned = socket_descriptors(pid, sockets.io_uring);
  ListenersByDescriptor tcp;
  read_tcp_listeners(procfs::path(pid, "net/tcp"), owned, tcp);
  read_tcp_listeners(procfs::path(pid, "net/tcp6"), owned, tcp);
  sockets.cluster_bus = cluster_bus_among(tcp, pid);
  for (const auto& [descriptor, listener] : tcp)
    if (listener.port != sockets.cluster_bus) sockets.listeners.push_back(listener);
  read_unix_sockets(procfs::path(pid, "net/unix"), owned, sockets);
  return sockets;
}

std::vector<std::uint64_t> unix_connections_of(int pid) {
  Sockets sockets;
  read_unix_sockets(procfs::path(pid, "net/unix"), socket_descriptors(pid, sockets.io_uring),
                    sockets);
  return sockets.unix_connections;
}

bool still_listens(int pid, const Listener& listener) {
  return procfs::link(pid, fmt::format("fd/{}", listener.descriptor)) ==
         fmt::format("socket:[{}]", listener.inode);
}

}  // namespace hotkeyd
