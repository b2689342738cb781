#include "discovery/labels.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include "discovery/procfs.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostRemembered = 4096;
constexpr std::size_t kContainerIdDigits = 64;
constexpr std::size_t kShortIdDigits = 12;

bool shares_with_host(int pid, std::string_view name) {
  // Process 1 may be closed even to root. This process is then the best stand-in for the host.
  const std::string hosts = procfs::link(1, name);
  return procfs::link(pid, name) == (hosts.empty() ? procfs::link(getpid(), name) : hosts);
}

std::string network_name(int pid) {
  struct stat own{};
  if (stat(procfs::path(pid, "ns/net").c_str(), &own) != 0) return {};
  std::error_code none;
  for (const auto& entry : fs::directory_iterator("/run/netns", none)) {
    struct stat named{};
    if (stat(entry.path().c_str(), &named) == 0 && named.st_ino == own.st_ino &&
        named.st_dev == own.st_dev)
      return entry.path().filename();
  }
  return {};
}

// The container owns this file, so it may be anything: a pipe, a device, a link out.
std::string host_name(int pid) {
  const std::string path = procfs::path(pid, "root/etc/hostname");
  struct stat file{};
  if (lstat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return {};
  const Descriptor opened(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  std::string name(64, '\0');
  name.resize(std::max<ssize_t>(read(opened.get(), name.data(), name.size()), 0));
  return name.substr(0, name.find_first_of("\r\n"));
}

// `docker-<64 digits>.scope` becomes `docker-<12 digits>`.
std::string control_group(int pid) {
  std::string name = fs::path(procfs::read(pid, "cgroup")).stem();
  if (name.size() >= kContainerIdDigits)
    name.resize(name.size() - kContainerIdDigits + kShortIdDigits);
  return name;
}

std::string with_address(const Whereabouts& server) {
  if (server.address.empty()) return server.base;
  const bool six = server.address.find(':') != std::string::npos;
  return six ? fmt::format("[{}]:{}", server.address, server.base)
             : fmt::format("{}:{}", server.address, server.base);
}

std::string with_place(const Whereabouts& server, std::size_t kind) {
  const std::string& place = server.place.at(kind);
  return place.empty() ? server.base : fmt::format("{}@{}", server.base, escape(place));
}

// The first qualifier that none of its namesakes shares.
std::string qualify(const Whereabouts& server, const std::vector<const Whereabouts*>& namesakes) {
  const auto alone_in = [&](auto label_of) {
    return std::ranges::none_of(namesakes, [&](const Whereabouts* other) {
      return other != &server && label_of(*other) == label_of(server);
    });
  };
  const bool on_host = server.place == Whereabouts{}.place;
  if (on_host && alone_in([](const Whereabouts& one) { return one.place; })) return server.base;
  if (on_host) return with_address(server);
  for (std::size_t kind = 0; kind < server.place.size(); ++kind) {
    const auto label_of = [kind](const Whereabouts& one) { return with_place(one, kind); };
    if (!server.place.at(kind).empty() && alone_in(label_of)) return label_of(server);
  }
  return with_address(server);
}

}  // namespace

Whereabouts whereabouts_of(const ServerProcess& process) {
  const int pid = process.pid();
  const Listener& listener = process.listeners().front();
  Whereabouts server{.base =
                         listener.port ? std::to_string(listener.port) : escape(listener.address)};
  if (listener.port && listener.address != "0.0.0.0" && listener.address != "::")
    server.address = listener.address;
  if (shares_with_host(pid, listener.port ? "ns/net" : "ns/mnt")) return server;
  const auto unless_ours = [pid](auto name_of) {
    std::string name = name_of(pid);
    return name == name_of(getpid()) ? std::string() : name;
  };
  server.place = {network_name(pid), unless_ours(host_name), unless_ours(control_group),
                  procfs::link(pid, "cwd")};
  return server;
}

std::map<int, std::string> Labels::assign(const std::map<int, Whereabouts>& servers) {
  if (qualified_.size() > kMostRemembered) qualified_.clear();
  std::map<std::string, std::vector<const Whereabouts*>> by_base;
  for (const auto& [pid, server] : servers) by_base[server.base].push_back(&server);

  std::map<int, Given> given;
  std::set<std::string> taken;
  for (const auto& [pid, server] : servers) {
    const auto& namesakes = by_base.at(server.base);
    std::string wanted = server.base;
    if (const auto known = qualified_.find(server); known != qualified_.end())
      wanted = known->second;
    else if (namesakes.size() > 1)
      wanted = qualify(server, namesakes);
    if (wanted != server.base) qualified_[server] = wanted;
    given[pid].wanted = wanted;
    // A twin keeps its number, so that the other's restart does not swap them.
    if (const auto before = given_.find(pid); before != given_.end() &&
                                              before->second.wanted == wanted &&
                                              taken.insert(before->second.label).second)
      given[pid] = before->second;
  }

  std::map<int, std::string> labels;
  for (auto& [pid, one] : given) {
    if (one.label.empty()) {
      one.label = one.wanted;
      for (int twin = 2; !taken.insert(one.label).second; ++twin)
        one.label = fmt::format("{}#{}", one.wanted, twin);
    }
    labels[pid] = one.label;
  }
  given_ = std::move(given);
  return labels;
}

}  // namespace hotkeyd
