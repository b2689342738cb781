#include "discovery/sockets.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/xattr.h>
#include <unistd.h>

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

struct Descriptors {
  DescriptorsByInode sockets;
  std::vector<int> files;
  bool io_uring = false;
};

Descriptors descriptors_of(int pid) {
  constexpr std::string_view kPrefix = "socket:[";
  Descriptors all;
  for (const int descriptor : procfs::numbered_entries(procfs::path(pid, "fd"))) {
    const std::string target = procfs::link(pid, fmt::format("fd/{}", descriptor));
    if (target.starts_with('/') && descriptor > STDERR_FILENO) all.files.push_back(descriptor);
    all.io_uring |= target == "anon_inode:[io_uring]";
    if (target.starts_with(kPrefix))
      all.sockets[std::stoull(target.substr(kPrefix.size()))] = descriptor;
  }
  return all;
}

// The kernel prints an address as 32-bit words in the host's byte order.
std::string address_from(const std::string& hex) {
  std::array<std::uint32_t, 4> words{};
  for (std::size_t i = 0; i < hex.size() / 8; ++i)
    words.at(i) = std::stoul(hex.substr(8 * i, 8), nullptr, 16);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(hex.size() == 8 ? AF_INET : AF_INET6, words.data(), text.data(), text.size());
}

void read_tcp_listeners(const std::string& path, ListenerTables::Table& listeners) {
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
    listeners[inode] = {
        address_from(local.substr(0, colon)),
        static_cast<std::uint16_t>(std::stoul(local.substr(colon + 1), nullptr, 16)), 0, inode};
  }
}

void read_unix_listeners(const std::string& path, ListenerTables::Table& listeners) {
  constexpr std::string_view kListening = "00010000";
  std::ifstream table(path);
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    std::string skip;
    std::string flags;
    std::uint64_t inode = 0;
    fields >> skip >> skip >> skip >> flags >> skip >> skip >> inode >> std::ws;
    if (flags != kListening) continue;
    Listener& listener = listeners[inode] = {.inode = inode};
    std::getline(fields, listener.address);
  }
}

// Its title says so, unless it sets none. A node also keeps its nodes.conf locked, under any name.
bool is_cluster_node(int pid, const std::vector<int>& files) {
  return procfs::read(pid, "cmdline").find("[cluster]") != std::string::npos ||
         std::ranges::any_of(files, [&](int file) {
           return procfs::read(pid, fmt::format("fdinfo/{}", file)).find(" FLOCK ") !=
                  std::string::npos;
         });
}

// Only a cluster's node has a bus: elsewhere, 16379 beside 6379 is a port for TLS. The bus is at
// the usual offset or, given a cluster-port, the listener that was opened last.
std::uint16_t cluster_bus_among(const ListenersByDescriptor& tcp) {
  if (tcp.empty()) return 0;
  for (const auto& [bus_descriptor, bus] : tcp | std::views::reverse)
    for (const auto& [descriptor, client] : tcp)
      if (client.port + kClusterBusOffset == bus.port) return bus.port;
  const std::uint16_t last = tcp.rbegin()->second.port;
  return last == tcp.begin()->second.port ? 0 : last;
}

}  // namespace

const ListenerTables::Table& ListenerTables::seen_by(int pid) {
  const auto [place, added] = tables_.try_emplace(procfs::link(pid, "ns/net"));
  if (added) {
    read_tcp_listeners(procfs::path(pid, "net/tcp"), place->second);
    read_tcp_listeners(procfs::path(pid, "net/tcp6"), place->second);
    read_unix_listeners(procfs::path(pid, "net/unix"), place->second);
  }
  return place->second;
}

Sockets sockets_of(int pid, ListenerTables& tables) {
  const auto [owned, files, io_uring] = descriptors_of(pid);
  Sockets sockets{.io_uring = io_uring};
  ListenersByDescriptor tcp;
  ListenersByDescriptor local;
  for (const auto& [inode, listener] : tables.seen_by(pid))
    if (const auto found = owned.find(inode); found != owned.end())
      ((listener.port ? tcp : local)[found->second] = listener).descriptor = found->second;
  sockets.cluster = is_cluster_node(pid, files);
  if (sockets.cluster) sockets.cluster_bus = cluster_bus_among(tcp);
  for (const auto& [descriptor, listener] : tcp)
    if (listener.port != sockets.cluster_bus) sockets.listeners.push_back(listener);
  for (const auto& [descriptor, listener] : local) sockets.listeners.push_back(listener);
  return sockets;
}

std::set<std::uint64_t> socket_inodes_of(int pid) {
  std::set<std::uint64_t> inodes;
  for (const auto& [inode, descriptor] : descriptors_of(pid).sockets) inodes.insert(inode);
  return inodes;
}

std::vector<std::uint64_t> unix_connections_of(int pid) {
  std::vector<std::uint64_t> inodes;
  for (const auto& [inode, descriptor] : descriptors_of(pid).sockets) {
    std::array<char, 32> protocol{};
    getxattr(procfs::path(pid, fmt::format("fd/{}", descriptor)).c_str(), "system.sockprotoname",
             protocol.data(), protocol.size() - 1);
    // One that cannot be told is listed too, which errs on the safe side.
    if (!std::string_view(protocol.data()).starts_with("TCP")) inodes.push_back(inode);
  }
  return inodes;
}

bool still_listens(int pid, const Listener& listener) {
  return procfs::link(pid, fmt::format("fd/{}", listener.descriptor)) ==
         fmt::format("socket:[{}]", listener.inode);
}

}  // namespace hotkeyd
