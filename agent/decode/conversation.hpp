#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "decode/backlog.hpp"
#include "model/command_catalog.hpp"
#include "model/sample.hpp"

namespace hotkeyd {

// What outlasts a connection's requests.
struct Client {
  int pid = 0;
  ClientAddress address{};
  bool decrypted = false;
  std::string name;
  std::optional<int> database;
};

// The requests of one connection that wait for their replies, and the rules that pair the two.
class Conversation {
 public:
  // Where a call's samples go, and whose they are.
  struct Context {
    Client& client;
    SampleSink& sink;
    std::uint32_t draw;
    bool closed = false;
  };

  void decode(std::span<const std::byte> records, std::uint64_t time_ns) {
    backlog_.decode(records, time_ns);
  }

  // The kernel saw as many replies as requests. Pairs them, if they all arrived here too.
  void settle(const Context& context);
  // Counts the requests now. Their replies can still follow.
  void count_early(const Context& context);
  // Counts the whole requests as unpaired.
  void give_up(const Context& context);
  // Drops everything uncounted, and returns how much that was, scaled for sampling.
  Blindness discard();
  // Gives back the memory of what was dropped.
  void shrink() {
    Conversation tight(*this);
    std::swap(*this, tight);  // assigning a short string would keep the long one's buffer
  }

  [[nodiscard]] std::span<const Backlog::Request> waiting() const { return backlog_.requests(); }
  [[nodiscard]] std::span<const Backlog::Request> uncounted() const {
    return waiting().subspan(counted_);
  }
  [[nodiscard]] bool empty() const { return backlog_.empty() && queued_.empty(); }
  [[nodiscard]] std::size_t memory() const { return backlog_.memory() + queued_.memory(); }

 private:
  struct Answer {
    Pairing pairing = Pairing::waiting;
    std::uint8_t kind = HK_REPLY_VALUE;
    std::uint32_t bytes = 0;
    std::span<const hk_reply_record> elements;
    std::optional<std::uint64_t> time_ns;  // empty if the wait is not the server's doing
  };

  void end_transaction(const Context& context, const Backlog::Request& last, Answer& answer);
  static void report(const Context& context, const Backlog& backlog,
                     const Backlog::Request& request, Answer answer, bool repeated);
  static void report_keys(const Context& context, const Backlog& backlog,
                          const Backlog::Request& request, const Answer& answer,
                          const RequestSample& sample);
  static void apply_to_client(Client& client, const Backlog& backlog,
                              const Backlog::Request& request, const Answer& answer);

  Backlog backlog_;
  std::size_t counted_ = 0;  // how many of its requests
  Backlog queued_;           // counted, and waiting for EXEC
  Client before_transaction_;
};

inline const CommandCatalog::Entry& entry_of(const Backlog::Request& request) {
  static const CommandCatalog& catalog = CommandCatalog::instance();
  return catalog.at(request.record.command);
}

inline bool is_silent(const Backlog::Request& request) {
  return (request.record.flags & HK_REQUEST_SILENT) != 0;
}

}  // namespace hotkeyd
