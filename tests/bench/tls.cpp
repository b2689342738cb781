#include "tls.hpp"

#include <fmt/core.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <thread>

namespace hotkeyd::bench {
namespace {

SSL_CTX* client_context() {
  static SSL_CTX* const context = SSL_CTX_new(TLS_client_method());
  return context;
}

int succeeded(int result, const char* action) {
  if (result <= 0) throw std::runtime_error(fmt::format("{} failed on Redis's TLS port", action));
  return result;
}

}  // namespace

Certificate::Certificate() {
  const Output errors;
  Process openssl({.command = {"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                               "/CN=localhost", "-keyout", "-"},
                   .output = &file_,
                   .errors = &errors});
  while (openssl.running()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  if (!openssl.stop()) throw std::runtime_error("cannot make a certificate: " + errors.text());
}

std::string Certificate::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), file_.descriptor());
}

TlsSession::TlsSession(int socket) : session_(SSL_new(client_context()), SSL_free) {
  succeeded(SSL_set_fd(session_.get(), socket), "SSL_set_fd");
  succeeded(SSL_connect(session_.get()), "SSL_connect");
}

std::size_t TlsSession::send(std::span<const char> bytes) {
  return succeeded(SSL_write(session_.get(), bytes.data(), bytes.size()), "SSL_write");
}

std::size_t TlsSession::receive(std::span<char> room) {
  return succeeded(SSL_read(session_.get(), room.data(), room.size()), "SSL_read");
}

}  // namespace hotkeyd::bench
