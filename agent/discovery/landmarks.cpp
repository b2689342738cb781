#include "discovery/landmarks.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace hotkeyd {
namespace {

struct Functions {
  hk_landmark landmark;
  const char* names;  // of any version of Redis or Valkey
};

// The landmark is each instruction that calls one of these.
constexpr auto kCalled = std::to_array<Functions>({
    {HK_IN_DISPATCH, "call processCommand processCommandAndResetClient"},
    {HK_IN_YIELD, "processEventsWhileBlocked"},
    {HK_IN_CONNECTING, "acceptCommonHandler createClient freeClient"},
    {HK_IN_TLS, "SSL_accept SSL_read SSL_write"},
    {HK_IN_EXPIRY, "activeExpireCycle expireSlaveKeys expireReplicaKeys"},
    {HK_IN_EVICTION, "performEvictions"},
    {HK_IN_PERSISTENCE,
     "flushAppendOnlyFile rdbSaveBackground rewriteAppendOnlyFileBackground loadAppendOnlyFile "
     "loadAppendOnlyFiles rdbSave"},
    {HK_IN_REPLICATION,
     "replicationCron replicationFeedStreamFromMasterStream replicationFeedSlavesFromMasterStream "
     "replicationFeedStreamFromPrimaryStream"},
    {HK_IN_FEEDING_LOG, "feedAppendOnlyFile"},
    {HK_IN_FEEDING_REPLICAS, "replicationFeedSlaves replicationFeedReplicas"},
});

// The landmark is all of these, since they are called through pointers.
constexpr auto kWhole = std::to_array<Functions>({
    {HK_IN_EXEC, "execCommand"},
    {HK_IN_NETWORK,
     "readQueryFromClient processInputBuffer processMultibulkBuffer writeToClient "
     "sendReplyToClient handleClientsWithPendingWrites handleClientsWithPendingWritesUsingThreads "
     "handleClientsWithPendingReadsUsingThreads processClientsFromIOThread "
     "processIOThreadsReadDone processIOThreadsWriteDone processIOThreadsResponses"},
});

template <typename Number>
Number load(std::span<const std::uint8_t> code, std::size_t at) {
  Number number{};
  std::memcpy(&number, code.data() + at, sizeof(number));
  return number;
}

struct Call {
  std::size_t size = 0;     // 0 if there is no call here
  std::int64_t target = 0;  // counted from the call's end
};

constexpr std::size_t kLongestCall = 8;

#if defined(__x86_64__)

// Bytes inside another instruction can look like a call. That does no harm: nothing returns there.
constexpr std::size_t kInstructionStep = 1;

Call direct_call(std::span<const std::uint8_t> code, std::size_t at) {
  return code[at] == 0xe8 ? Call{5, load<std::int32_t>(code, at + 1)} : Call{};
}

// Through a register. One through a fixed address is to a library.
std::size_t indirect_call_size(std::span<const std::uint8_t> code, std::size_t at) {
  const unsigned mode = code[at + 1] >> 6;
  const unsigned base = code[at + 1] & 7;
  if (code[at] != 0xff || (code[at + 1] >> 3 & 7) != 2 || (mode == 0 && base == 5)) return 0;
  return std::array{2, 3, 6, 2}.at(mode) + (mode != 3 && base == 4 ? 1 : 0);
}

#else

constexpr std::size_t kInstructionStep = 4;

Call direct_call(std::span<const std::uint8_t> code, std::size_t at) {  // BL
  const auto word = load<std::uint32_t>(code, at);
  if (word >> 26 != 0x25) return {};
  return {4, (std::int64_t{static_cast<std::int32_t>(word << 6)} >> 4) - 4};
}

std::size_t indirect_call_size(std::span<const std::uint8_t> code, std::size_t at) {  // BLR
  return (load<std::uint32_t>(code, at) & 0xfffffc1f) == 0xd63f0000 ? 4 : 0;
}

#endif

// From each offset up to the next.
class Stretches {
 public:
  void mark(std::size_t begin, std::size_t size, hk_landmark landmark) {
    const hk_landmark after = std::prev(starts_.upper_bound(begin + size))->second;
    starts_[begin] = landmark;
    starts_[begin + size] = after;
  }

  [[nodiscard]] std::vector<std::uint32_t> packed() const {
    std::vector<std::uint32_t> entries;
    entries.reserve(starts_.size());
    for (const auto& [offset, landmark] : starts_)
      entries.push_back(offset << HK_LANDMARK_BITS | landmark);
    return entries;
  }

 private:
  std::map<std::size_t, hk_landmark> starts_{{0, HK_NOWHERE}};
};

}  // namespace

std::vector<std::uint32_t> find_landmarks(const ElfFile& program) {
  const auto& [address, code] = program.code();
  const auto each_function = [&, begin = address, size = code.size()](const auto& table,
                                                                      auto take) {
    for (const auto& [landmark, names] : table)
      for (const absl::string_view name : absl::StrSplit(names, ' '))
        if (const auto function = program.exported({name.data(), name.size()});
            function && function->address - begin < size)
          take(function->address - begin, function->size, landmark);
  };

  Stretches stretches;
  each_function(kWhole, [&](std::size_t offset, std::size_t size, hk_landmark landmark) {
    stretches.mark(offset, size, landmark);
  });

  std::map<std::size_t, hk_landmark> called;
  each_function(kCalled, [&](std::size_t offset, std::size_t /*size*/, hk_landmark landmark) {
    called[offset] = landmark;
  });
  const auto dispatcher = program.exported("call").value_or(ElfFile::Symbol{});
  const auto exec = program.exported("execCommand").value_or(ElfFile::Symbol{});
  for (std::size_t at = 0; at + kLongestCall <= code.size(); at += kInstructionStep) {
    if (address + at - exec.address < exec.size) continue;
    if (const Call call = direct_call(code, at); call.size != 0) {
      if (const auto found = called.find(at + call.size + call.target); found != called.end())
        stretches.mark(at + call.size, 1, found->second);
    } else if (address + at - dispatcher.address < dispatcher.size) {
      if (const std::size_t size = indirect_call_size(code, at))
        stretches.mark(at + size, 1, HK_IN_COMMAND);
    }
  }
  return stretches.packed();
}

}  // namespace hotkeyd
