#include "kernel/tls_probes.hpp"

#include <atomic>
#include <deque>
#include <future>
#include <utility>

#include "base/elf_file.hpp"
#include "base/failure.hpp"

namespace hotkeyd {
namespace {

constexpr std::chrono::seconds kRetryAfter{2};
// Each removal waits for grace periods of the kernel, which those under way together can share. But
// each also takes a thread, and the service may have only 64.
constexpr std::size_t kMostRemovals = 32;

std::deque<std::future<void>>& removals() {
  static std::deque<std::future<void>> under_way;
  return under_way;
}

void remove_in_background(Uprobe link) {
  std::erase_if(removals(), [](const std::future<void>& removal) {
    return removal.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  if (removals().size() == kMostRemovals) removals().pop_front();  // which waits for it
  try {
    removals().push_back(
        std::async(std::launch::async, [held = std::move(link)]() mutable { held.reset(); }));
  } catch (const std::system_error&) {
    return;  // there was no thread to be had, so this one has removed it
  }
}

}  // namespace

TlsProbes::TlsProbes(const Probes& probes, hk_server& server, const std::string& library)
    : probes_(probes), server_(server), functions_{library} {}

void TlsProbes::put_on() {
  const auto now = std::chrono::steady_clock::now();
  if (are_on() || now < next_try_) return;
  try {
    if (functions_.read_offset == 0) {
      const ElfFile library(functions_.library);
      const auto read = library.exported("SSL_read");
      const auto write = library.exported("SSL_write");
      if (!read || !write)
        throw Failure("cannot find SSL_read and SSL_write in the server's libssl",
                      "--tls reads OpenSSL and libraries that export the same functions");
      functions_.read_offset = read->file_offset;
      functions_.write_offset = write->file_offset;
    }
    links_ = probes_.attach_to_tls(static_cast<int>(server_.pid), functions_);
    obstacle_.clear();
    ++std::atomic_ref(server_.epoch);
    std::atomic_ref(server_.flags) |= HK_SERVER_READING_TLS;
  } catch (const Failure& failure) {
    obstacle_ = failure.what();
    next_try_ = now + kRetryAfter;
  }
}

void TlsProbes::take_off() {
  std::atomic_ref(server_.flags) &= ~__u32{HK_SERVER_READING_TLS};
  for (Uprobe& link : std::exchange(links_, {})) remove_in_background(std::move(link));
}

void TlsProbes::wait_until_off() { removals().clear(); }

}  // namespace hotkeyd
