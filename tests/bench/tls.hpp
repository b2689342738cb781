#pragma once

#include <memory>
#include <span>
#include <string>

#include "process.hpp"

struct ssl_st;

namespace hotkeyd::bench {

// A generated key and its self-signed certificate, in one file that lives in memory.
class Certificate {
 public:
  Certificate();

  std::string path() const;

 private:
  Output file_;
};

// The client's end of TLS over a connected, blocking socket. It trusts whatever answers.
class TlsSession {
 public:
  explicit TlsSession(int socket);

  // Each returns how many bytes it moved, which is at least one.
  std::size_t send(std::span<const char> bytes);
  std::size_t receive(std::span<char> room);

 private:
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
};

}  // namespace hotkeyd::bench
