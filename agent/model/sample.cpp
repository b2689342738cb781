#include "model/sample.hpp"

#include <arpa/inet.h>

#include <cstring>

namespace hotkeyd {

std::string to_string(const ClientAddress& address) {
  if (address == ClientAddress{}) return "unix";
  in6_addr six{};
  std::memcpy(&six, address.data(), sizeof(six));
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (IN6_IS_ADDR_V4MAPPED(&six)) return inet_ntop(AF_INET, &address[12], text.data(), text.size());
  return inet_ntop(AF_INET6, &six, text.data(), text.size());
}

}  // namespace hotkeyd
