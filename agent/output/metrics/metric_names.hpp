#pragma once

#include <string_view>

// Every metric of a scrape. These names are an interface: docs/metrics.md lists them.
namespace hotkeyd::metric {

// A name that ends in _total is a counter; any other is a gauge.
struct Definition {
  std::string_view name;
  std::string_view help;
};

inline constexpr Definition kStatus{"redis_hotkey_server_status",
                                    "1 for the server's current status."};
inline constexpr Definition kFinding{"redis_hotkey_finding",
                                     "The finding's rank while it lasts; 1 is the worst."};

inline constexpr Definition kFindingCpu{"redis_hotkey_finding_cpu_ratio",
                                        "The CPU of a finding that is costly, in cores."};

inline constexpr Definition kKeyQps{"redis_hotkey_qps",
                                    "Requests a second for the key, over the window."};
inline constexpr Definition kKeyShare{"redis_hotkey_share_ratio",
                                      "The key's share of the server's key accesses."};
inline constexpr Definition kKeyBytes{"redis_hotkey_bytes_per_second",
                                      "Bytes a second on the wire for the key, in or out."};
inline constexpr Definition kKeyCpu{"redis_hotkey_cpu_ratio",
                                    "The CPU of the key's commands, in cores."};
inline constexpr Definition kKeyWrites{"redis_hotkey_write_ratio",
                                       "The share of the key's accesses that write."};
inline constexpr Definition kKeyMisses{"redis_hotkey_miss_ratio",
                                       "The share of the key's lookups that found it absent."};
inline constexpr Definition kKeyScore{"redis_hotkey_score",
                                      "Orders rising and hot keys; higher is worse."};
inline constexpr Definition kKeyHot{"redis_hotkey_hot",
                                    "1 while the key is confirmed hot for the reason."};
inline constexpr Definition kKeyPeak{
    "redis_hotkey_peak_qps", "The peak rate of a hot spell, until two minutes after its end."};
inline constexpr Definition kKeyEnded{
    "redis_hotkey_ended", "1 for two minutes after the key's spell has ended in that state."};
inline constexpr Definition kKeyClient{"redis_hotkey_key_client_qps",
                                       "Requests a second for a hot key from a client address."};
inline constexpr Definition kKeyClientName{
    "redis_hotkey_key_client_name_qps",
    "Requests a second for a hot key from clients of that name."};
inline constexpr Definition kKeyCommand{"redis_hotkey_key_command_qps",
                                        "Requests a second for a hot key by command."};
inline constexpr Definition kKeyDatabase{
    "redis_hotkey_key_database_qps", "Requests a second for a hot key by database, where known."};

inline constexpr Definition kPatternQps{"redis_hotkey_pattern_qps",
                                        "Accesses a second to keys of the pattern."};
inline constexpr Definition kPatternShare{"redis_hotkey_pattern_share_ratio",
                                          "The pattern's share of the server's key accesses."};
inline constexpr Definition kPatternCpu{"redis_hotkey_pattern_cpu_ratio",
                                        "The CPU of commands on keys of the pattern, in cores."};
inline constexpr Definition kPatternDominant{"redis_hotkey_pattern_dominant",
                                             "1 while the pattern dominates the server's load."};
inline constexpr Definition kSlotQps{"redis_hotkey_slot_qps",
                                     "Accesses a second to keys of the hash slot."};
inline constexpr Definition kSlotShare{"redis_hotkey_slot_share_ratio",
                                       "The slot's share of the server's key accesses."};
inline constexpr Definition kSlotHot{"redis_hotkey_slot_hot", "1 while the hash slot is hot."};
inline constexpr Definition kClientQps{"redis_hotkey_client_qps",
                                       "Commands a second from the client address."};

inline constexpr Definition kClientCpu{"redis_hotkey_client_cpu_ratio",
                                       "The CPU of the client address's commands, in cores."};
inline constexpr Definition kCommandCpu{"redis_hotkey_command_cpu_ratio",
                                        "The CPU of the command, in cores."};
inline constexpr Definition kCpuPart{"redis_hotkey_server_cpu_part_ratio",
                                     "The main thread's CPU by what it goes to, in cores."};
inline constexpr Definition kCommands{"redis_hotkey_commands_total",
                                      "Commands from clients; unknown ones count as other."};
inline constexpr Definition kHotKeys{"redis_hotkey_hot_keys",
                                     "Keys that are hot now, with or without series of their own."};
inline constexpr Definition kSpells{"redis_hotkey_spells_total",
                                    "Times that a key was confirmed hot."};
inline constexpr Definition kStalled{
    "redis_hotkey_server_stalled_seconds_total",
    "Time in which the server answered nobody, in stalls of a second or more."};
inline constexpr Definition kReplyBytes{"redis_hotkey_reply_bytes_total",
                                        "Bytes of replies to clients."};
inline constexpr Definition kServerCpu{"redis_hotkey_server_cpu_ratio",
                                       "The server's own CPU time over the window, in cores."};

inline constexpr Definition kServerUp{"hotkeyd_server_up",
                                      "1 while the server is watched, 0 once it has exited."};
inline constexpr Definition kLastExit{"hotkeyd_server_last_exit_timestamp_seconds",
                                      "When the server last exited, if it has."};
inline constexpr Definition kSampleRatio{
    "hotkeyd_sample_ratio", "The share of commands that was sampled, over the window."};
inline constexpr Definition kUnseen{
    "hotkeyd_unseen_ratio", "The share of traffic that could not be seen, over the window."};
inline constexpr Definition kCpuAttributed{"hotkeyd_cpu_attributed",
                                           "0 while CPU cannot be told by key and command."};
inline constexpr Definition kParsed{"hotkeyd_parsed_bytes_total",
                                    "Bytes of requests that were parsed."};
inline constexpr Definition kUnparsed{"hotkeyd_unparsed_bytes_total",
                                      "Bytes of requests that could not be parsed."};
inline constexpr Definition kEncrypted{"hotkeyd_encrypted_bytes_total",
                                       "Bytes of requests that were encrypted."};
inline constexpr Definition kLost{"hotkeyd_lost_samples_total",
                                  "Commands dropped because the agent fell behind."};
inline constexpr Definition kUnpaired{"hotkeyd_unpaired_replies_total",
                                      "Commands counted without their reply."};
inline constexpr Definition kOverflow{
    "hotkeyd_label_overflow_total",
    "Times that the hourly cap kept a label value out of a scrape."};

inline constexpr Definition kBuild{
    "hotkeyd_build_info", "Always 1; the labels give the version and the kernel hook in use."};
inline constexpr Definition kServers{"hotkeyd_servers", "Servers that are being watched."};
inline constexpr Definition kAttached{
    "hotkeyd_attached_seconds_total",
    "Time for which the socket or system call hook has been attached."};
inline constexpr Definition kLooks{"hotkeyd_looks_total", "Times that it was attached for a look."};
inline constexpr Definition kSlowdown{
    "hotkeyd_sampling_slowdown_ratio",
    "How many times fewer samples the agent takes to stay within its budget."};
inline constexpr Definition kPaused{"hotkeyd_paused",
                                    "1 while the agent has paused to stay within its budget."};
inline constexpr Definition kPauses{"hotkeyd_pauses_total", "Times that the agent has paused."};
inline constexpr Definition kOutputFailing{"hotkeyd_output_failing",
                                           "1 while the feed or the history cannot be written."};
inline constexpr Definition kDroppedLines{
    "hotkeyd_log_dropped_lines_total",
    "Log lines left out, as they came too fast or nobody read them."};
inline constexpr Definition kAgentCpu{"hotkeyd_cpu_seconds_total",
                                      "CPU time that the agent's process has used."};
inline constexpr Definition kAgentMemory{"hotkeyd_resident_memory_bytes",
                                         "The agent's resident memory."};

}  // namespace hotkeyd::metric
