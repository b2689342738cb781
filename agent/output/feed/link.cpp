#include "output/feed/link.hpp"

#include <hiredis/hiredis.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/failure.hpp"
#include "names/key_name.hpp"

namespace hotkeyd::feed {
namespace {

constexpr timeval kWait{Link::kTimeout.count(), 0};
constexpr const char* kCheckAddress =
    "check that --publish names a running Redis, on a port without TLS";
constexpr const char* kSetPassword =
    "check the user in --publish, and --publish-password-file or HOTKEYD_PUBLISH_PASSWORD";
constexpr const char* kTooSlow = "it does not answer in time";

struct Refusal {
  std::vector<std::string_view> signs;  // the wording differs between versions
  const char* cause;
  const char* remedy;
};

Failure explain(std::string_view command, std::string_view error) {
  static const std::array<Refusal, 9> kRefusals{{
      {{"WRONGPASS"}, "it refuses the user or the password", kSetPassword},
      {{"NOAUTH", "unauthenticated"}, "it needs a password", kSetPassword},
      {{"without any password"}, "it has no password, but one was given", kSetPassword},
      {{"NOPERM", "ACL failure", "user executing the script"},
       "its ACL denies a command, key or channel",
       "grant ~hotkey:* &hotkey:events +eval +time +info +select +type +pexpire +publish "
       "+@sortedset +@hash"},
      {{"READONLY"}, "it is a read-only replica", "give --publish its primary"},
      {{"CROSSSLOT", "CLUSTERDOWN", "MOVED", "cluster mode"},
       "it is in cluster mode",
       "give --publish a standalone server"},
      {{"DB index"}, "it has no such database", "end --publish with a lower number, such as /0"},
      {{"OOM "}, "it is out of memory", "free some, or raise its maxmemory"},
      {{"LATE "}, kTooSlow, kCheckAddress},
  }};
  for (const Refusal& refusal : kRefusals)
    for (const std::string_view sign : refusal.signs)
      if (error.find(sign) != std::string_view::npos) return {refusal.cause, refusal.remedy};
  // An error can quote the command's arguments.
  if (command == "AUTH") return {"it refuses AUTH", kSetPassword};
  constexpr std::size_t kLongest = 120;
  const std::string said = escape(error.substr(0, std::min(error.find(", with args"), kLongest)));
  if (error.starts_with("WRONGTYPE"))
    return {said, "delete or rename that key, or give --publish another database"};
  return {"it answers " + said, "see that server's log"};
}

}  // namespace

Link::Link(const FeedAddress& address)
    : context_(redisConnectWithTimeout(address.host.c_str(), address.port, kWait), redisFree) {
  if (!context_) throw std::bad_alloc();
  if (context_->err != 0 || redisSetTimeout(context_.get(), kWait) != REDIS_OK)
    throw Failure(context_->errstr, kCheckAddress);
  if (!address.user.empty())
    call({"AUTH", address.user, address.password});
  else if (!address.password.empty())
    call({"AUTH", address.password});
  if (address.database != 0) call({"SELECT", std::to_string(address.database)});
}

Link::Reply Link::ask(const std::vector<std::string>& words) {
  std::vector<const char*> starts;
  std::vector<std::size_t> sizes;
  for (const std::string& word : words) {
    starts.push_back(word.data());
    sizes.push_back(word.size());
  }
  Reply reply(static_cast<redisReply*>(redisCommandArgv(
                  context_.get(), static_cast<int>(words.size()), starts.data(), sizes.data())),
              freeReplyObject);
  if (!reply) {
    const bool timed_out = context_->err == REDIS_ERR_IO && errno == EAGAIN;
    throw Failure(timed_out ? kTooSlow : context_->errstr, kCheckAddress);
  }
  if (reply->type == REDIS_REPLY_ERROR) throw explain(words.front(), {reply->str, reply->len});
  return reply;
}

std::chrono::milliseconds Link::server_time() {
  const Reply reply = ask({"TIME"});
  if (reply->elements != 2 || reply->element[0]->type != REDIS_REPLY_STRING)
    throw Failure("its answer to TIME is not a time", kCheckAddress);
  // Rounded up to a second, which is close enough for a deadline.
  return std::chrono::seconds(std::strtoul(reply->element[0]->str, nullptr, 10) + 1);
}

}  // namespace hotkeyd::feed
