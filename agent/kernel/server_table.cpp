#include "kernel/server_table.hpp"

#include <algorithm>
#include <atomic>
#include <span>

namespace hotkeyd {
namespace {

std::uint16_t& bucket_of(hk_server_table& table, std::uint32_t pid) {
  return table.first_in_bucket[pid % HK_SERVER_BUCKETS];
}

}  // namespace

hk_server* add_server(hk_server_table& table, const hk_server& server) {
  std::uint16_t& first = bucket_of(table, server.pid);
  int chained = 0;
  for (std::uint32_t index = first; index != 0; index = table.servers[index].next) ++chained;
  const auto places = std::span(table.servers).subspan(1);
  const auto place = std::ranges::find(places, 0U, &hk_server::pid);
  if (place == places.end() || chained == HK_SERVERS_PER_BUCKET) return nullptr;
  *place = server;
  place->next = first;
  std::atomic_ref(first).store(static_cast<std::uint16_t>(&*place - table.servers));
  return &*place;
}

void remove_server(hk_server_table& table, hk_server& server) {
  const auto index = static_cast<std::uint32_t>(&server - table.servers);
  std::uint16_t& first = bucket_of(table, server.pid);
  if (first == index) {
    std::atomic_ref(first).store(static_cast<std::uint16_t>(server.next));
  } else {
    hk_server* before = &table.servers[first];
    while (before->next != index) before = &table.servers[before->next];
    std::atomic_ref(before->next).store(server.next);
  }
  std::atomic_ref(server.pid).store(0);
}

}  // namespace hotkeyd
