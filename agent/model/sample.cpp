#include "model/sample.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

namespace hotkeyd {

double Blindness::missed_share(double seconds) const {
  constexpr double kBeyondChance = 0.2;
  double share = 0;
  for (const auto bytes : {&IoCounts::bytes_in, &IoCounts::bytes_out}) {
    // Too much is no better: a look that happens on a burst has missed the others all the same.
    const auto [less, more] = std::minmax(truth.*bytes, estimate.*bytes);
    if (more - less > kLeastHotTraffic.*bytes * seconds) share = std::max(share, 1 - (less / more));
  }
  return share >= kBeyondChance ? share : 0;
}

std::string to_string(const ClientAddress& address) {
  if (address == ClientAddress{}) return "unix";
  in6_addr six{};
  std::memcpy(&six, address.data(), sizeof(six));
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (IN6_IS_ADDR_V4MAPPED(&six)) return inet_ntop(AF_INET, &address[12], text.data(), text.size());
  return inet_ntop(AF_INET6, &six, text.data(), text.size());
}

}  // namespace hotkeyd
