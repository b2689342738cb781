#include "decode/cpu_record.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstring>

#include "model/command_catalog.hpp"

namespace hotkeyd {
namespace {

std::optional<CpuPart> part_of_call(int number) {
  switch (number) {
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
      return kNetwork;
    case SYS_accept:
    case SYS_accept4:
    case SYS_close:
    case SYS_shutdown:
    case SYS_epoll_ctl:
    case SYS_fcntl:
    case SYS_setsockopt:
    case SYS_getsockopt:
    case SYS_getpeername:
    case SYS_getsockname:
      return kConnections;
    case SYS_clone:
    case SYS_fsync:
    case SYS_fdatasync:
      return kPersistence;
    default:
      return std::nullopt;
  }
}

// The first that applies. Eviction comes before commands: it runs as a write arrives, but is not
// that key's doing.
CpuPart part_of(const hk_cpu_record& record) {
  const auto in = [&](hk_landmark landmark) { return (record.landmarks >> landmark & 1) != 0; };
  if (in(HK_IN_EVICTION)) return kEviction;
  if (in(HK_IN_EXPIRY)) return kExpiry;
  if ((record.flags & HK_CPU_FROM_PRIMARY) != 0) return kReplication;
  if (in(HK_IN_COMMAND) && (record.flags & (HK_CPU_FROM_CLIENT | HK_CPU_COMMAND_READ)) != 0 &&
      ((record.flags & HK_CPU_FROM_CLIENT) != 0 || !in(HK_IN_PERSISTENCE)))
    return kCommandsPart;
  if (in(HK_IN_PERSISTENCE)) return kPersistence;
  if (in(HK_IN_REPLICATION)) return kReplication;
  if (in(HK_IN_DISPATCH) && in(HK_IN_FEEDING_LOG)) return kPersistence;
  if (in(HK_IN_DISPATCH) && in(HK_IN_FEEDING_REPLICAS)) return kReplication;
  if (in(HK_IN_DISPATCH) || in(HK_IN_COMMAND)) return kCommandsPart;
  if (const auto part = part_of_call(record.system_call)) return *part;
  if (in(HK_IN_TLS)) return kTls;
  if (in(HK_IN_CONNECTING)) return kConnections;
  return in(HK_IN_NETWORK) ? kNetwork : kOtherPart;
}

std::string label_of(const hk_cpu_record& record, std::uint8_t kind) {
  if (kind == HK_LABEL_SCRIPT_TEXT && record.label_size != 0) {
    std::uint32_t digest = 0;
    std::memcpy(&digest, record.label, sizeof(digest));
    return fmt::format("eval-{:08x}", digest);
  }
  return {record.label,
          record.label + std::min<std::size_t>(record.label_size, HK_MAX_LABEL_BYTES)};
}

}  // namespace

CpuSample decode_cpu_record(const hk_chunk& header, const hk_cpu_record& record,
                            std::span<const std::byte> key) {
  const auto has = [&](hk_cpu_flag flag) { return (record.flags & flag) != 0; };
  CpuSample sample{.part = part_of(record), .yielding = (record.landmarks >> HK_IN_YIELD & 1) != 0};
  if (sample.part != kCommandsPart || !has(HK_CPU_COMMAND_READ)) return sample;

  const CommandCatalog& catalog = CommandCatalog::instance();
  const CommandCatalog::Entry& entry = catalog.at(record.command);
  sample.command = &entry.command;
  sample.execution = record.began;
  sample.is_script = entry.label >= HK_LABEL_SCRIPT_TEXT;
  sample.label = label_of(record, entry.label);
  if (has(HK_CPU_FROM_CLIENT)) std::ranges::copy(header.address, sample.client.emplace().begin());
  if (has(HK_CPU_HAS_KEY)) {
    sample.key = {.captured = {reinterpret_cast<const char*>(key.data()), key.size()},
                  .length = record.key_length};
    sample.key_command = &catalog.at(record.key_command).command;
  }
  return sample;
}

}  // namespace hotkeyd
