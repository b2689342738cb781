#include "decode/conversation.hpp"

#include <algorithm>
#include <charconv>

namespace hotkeyd {
namespace {

constexpr std::uint32_t kQueuedBytes = sizeof("+QUEUED\r\n") - 1;
constexpr std::size_t kLongestClientName = 128;
constexpr std::uint8_t kAboutClient = HK_REQUEST_SELECTS | HK_REQUEST_NAMES_SELF;

Outcome outcome_of(std::uint8_t kind, std::uint8_t absent) {
  if (kind == HK_REPLY_ERROR) return Outcome::error;
  if (kind == HK_REPLY_REDIRECT) return Outcome::redirect;
  if (absent == HK_REPLY_VALUE || kind == HK_REPLY_QUEUED) return Outcome::unknown;
  return kind == absent ? Outcome::miss : Outcome::hit;
}

// Part `index` of `parts`, such that the parts add up to the total.
std::uint32_t even_part(std::uint32_t total, std::uint32_t parts, std::uint32_t index) {
  if (parts == 1) return total;
  return (total / parts) + (index < total % parts ? 1 : 0);
}

std::uint32_t bytes_left(std::uint32_t total, std::span<const hk_reply_record> elements) {
  for (const hk_reply_record& element : elements) total -= std::min(total, element.bytes);
  return total;
}

// Keys go missing when the ring is full, or when there are too many to hold.
std::uint32_t bytes_of_lost_keys(const Backlog& backlog, const Backlog::Request& request) {
  const std::uint64_t lost = request.lost_keys;
  if (lost == 0) return 0;
  std::uint32_t unexplained = request.record.bytes;
  for (const Backlog::Key& key : backlog.keys_of(request))
    unexplained -= std::min(unexplained, key.length);
  return std::min<std::uint32_t>(unexplained,
                                 request.record.bytes * lost / (lost + request.record.keys));
}

}  // namespace

void Conversation::settle(const Context& context) {
  const auto replies = backlog_.replies();
  if (std::ssize(waiting()) - std::ranges::count_if(waiting(), is_silent) != std::ssize(replies)) {
    give_up(context);
    return;
  }
  auto reply = replies.begin();
  std::size_t index = 0;
  std::uint64_t blocked_until_ns = 0;
  for (const Backlog::Request& request : waiting()) {
    Answer answer{.pairing = Pairing::paired, .kind = HK_REPLY_QUEUED};
    if (!is_silent(request)) {
      answer = {Pairing::paired, reply->record.kind, reply->record.bytes,
                backlog_.elements_of(*reply), reply->time_ns};
      // Requests behind a blocking one share its wait.
      if (entry_of(request).command.blocks) blocked_until_ns = reply->time_ns;
      if (request.time_ns <= blocked_until_ns) answer.time_ns.reset();
      ++reply;
      if (answer.kind == HK_REPLY_QUEUED) {
        if (queued_.empty()) before_transaction_ = context.client;
        queued_.copy_request(backlog_, request);
        answer = {};
      } else if (!queued_.empty()) {
        end_transaction(context, request, answer);
      }
    }
    report(context, backlog_, request, answer, index++ < counted_);
  }
  backlog_.drop_whole_requests();
  backlog_.drop_replies();
  counted_ = 0;
}

// EXEC's last elements answer the queued requests. Counting from the end works even if the
// transaction began before the run.
void Conversation::end_transaction(const Context& context, const Backlog::Request& last,
                                   Answer& answer) {
  const std::string& name = entry_of(last).command.name;
  if (name != "exec" && name != "discard" && name != "reset") return;  // refused inside MULTI
  const auto queued = queued_.requests();
  const bool ran = name == "exec" && answer.elements.size() >= queued.size();
  const auto results = answer.elements.last(ran ? queued.size() : 0);
  // A queued SELECT or SETNAME holds only if it ran.
  context.client = before_transaction_;
  for (std::size_t i = 0; i < queued.size(); ++i) {
    const hk_reply_record result = ran ? results[i] : hk_reply_record{.kind = HK_REPLY_QUEUED};
    report(context, queued_, queued[i],
           {.pairing = Pairing::paired, .kind = result.kind, .bytes = result.bytes + kQueuedBytes},
           true);
  }
  if (!ran) context.client = before_transaction_;
  answer.bytes = bytes_left(answer.bytes, results);
  queued_.clear();
}

void Conversation::count_early(const Context& context) {
  for (const Backlog::Request& request : uncounted()) report(context, backlog_, request, {}, false);
  counted_ = waiting().size();
}

void Conversation::give_up(const Context& context) {
  const Answer none{.pairing = Pairing::unpaired};
  // A client that leaves while it is blocked gets no reply, so there is none to make up for.
  const Answer never{.pairing = Pairing::paired, .kind = HK_REPLY_QUEUED};
  for (const Backlog::Request& request : queued_.requests())
    report(context, queued_, request, none, true);
  std::size_t index = 0;
  bool answered = true;
  for (const Backlog::Request& request : waiting()) {
    if (context.closed && entry_of(request).command.blocks) answered = false;
    report(context, backlog_, request, answered ? none : never, index++ < counted_);
  }
  queued_.clear();
  backlog_.drop_whole_requests();
  backlog_.drop_replies();
  counted_ = 0;
}

Blindness Conversation::discard() {
  Blindness dropped;
  for (const Backlog::Request& request : uncounted()) {
    dropped.unparsed_bytes += std::uint64_t{request.record.bytes} * request.record.weight;
    dropped.unparsed_commands += request.record.weight;
  }
  backlog_.clear();
  queued_.clear();
  counted_ = 0;
  return dropped;
}

void Conversation::report(const Context& context, const Backlog& backlog,
                          const Backlog::Request& request, Answer answer, bool repeated) {
  // The reply cannot be shared out among keys of which some are missing.
  if (request.lost_keys && answer.pairing == Pairing::paired)
    answer = {.pairing = Pairing::unpaired};
  const CommandCatalog::Entry& entry = entry_of(request);
  const bool about_client =
      (request.record.flags & kAboutClient) || (entry.syntax.flags & HK_COMMAND_RESETS);
  if (about_client) apply_to_client(context.client, backlog, request, answer);
  if (request.record.weight == 0 || (repeated && answer.pairing == Pairing::waiting)) return;

  const std::uint32_t lost_bytes = bytes_of_lost_keys(backlog, request);
  if (lost_bytes != 0 && !repeated)
    context.sink.take_blindness(
        context.client.pid, {.unparsed_bytes = std::uint64_t{lost_bytes} * request.record.weight});
  RequestSample sample{.pid = context.client.pid,
                       .command = &entry.command,
                       .weight = request.record.weight,
                       .draw = context.draw,
                       .repeated = repeated,
                       .decrypted = context.client.decrypted,
                       .pairing = answer.pairing,
                       .bytes_in = request.record.bytes - lost_bytes,
                       .bytes_out = answer.bytes,
                       .client = context.client.address,
                       .client_name = context.client.name,
                       .database = context.client.database};
  if (answer.time_ns)
    sample.reply_seconds = static_cast<double>(*answer.time_ns - request.time_ns) / 1e9;
  context.sink.take_request(sample);
  if (!about_client) report_keys(context, backlog, request, answer, sample);
}

void Conversation::report_keys(const Context& context, const Backlog& backlog,
                               const Backlog::Request& request, const Answer& answer,
                               const RequestSample& sample) {
  const CommandCatalog::Entry& entry = entry_of(request);
  const std::uint32_t count = request.record.keys;
  const bool takes_elements = (entry.syntax.flags & HK_COMMAND_ELEMENTWISE) != 0;
  const bool by_element = takes_elements && answer.elements.size() == count;
  const std::uint32_t shared =
      by_element ? bytes_left(answer.bytes, answer.elements) : answer.bytes;
  // One reply to several keys does not say which of them is absent.
  const bool tells_absence = takes_elements ? by_element : count == 1;
  const std::uint8_t absent = tells_absence ? entry.absent : std::uint8_t{HK_REPLY_VALUE};

  std::uint32_t index = 0;
  for (const Backlog::Key& key : backlog.keys_of(request)) {
    KeySample access{.captured = backlog.bytes_of(key),
                     .length = key.length,
                     .bytes_in = even_part(sample.bytes_in, count, index),
                     .bytes_out = even_part(shared, count, index)};
    if (by_element) access.bytes_out += answer.elements[index].bytes;
    if (answer.pairing == Pairing::paired)
      access.outcome = outcome_of(by_element ? answer.elements[index].kind : answer.kind, absent);
    context.sink.take_key(sample, access);
    ++index;
  }
}

void Conversation::apply_to_client(Client& client, const Backlog& backlog,
                                   const Backlog::Request& request, const Answer& answer) {
  if (answer.kind == HK_REPLY_ERROR) return;
  if (entry_of(request).syntax.flags & HK_COMMAND_RESETS) {
    client.name.clear();
    client.database = 0;
    return;
  }
  const auto arguments = backlog.keys_of(request);
  if (arguments.empty()) return;
  const std::string_view text = backlog.bytes_of(arguments.front());
  if (request.record.flags & HK_REQUEST_NAMES_SELF) {
    client.name = text.substr(0, kLongestClientName);
    return;
  }
  // Only the reply tells whether the server has that database.
  client.database.reset();
  int number = 0;
  if (answer.pairing == Pairing::paired && answer.kind == HK_REPLY_VALUE &&
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{})
    client.database = number;
}

}  // namespace hotkeyd
