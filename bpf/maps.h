/* The maps and globals, and through them what the parser needs from its surroundings. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "hotkeyd/servers.h"
#include "resp/platform.h"

/* Recent kernels can preempt a hook and run another on the same CPU, though never the same one. So
 * each hook has its own scratch space. */
enum lane { LANE_READ, LANE_WRITE, LANE_TLS, LANES };

struct connection {
  struct hk_connection_head head;
  __u32 gaps_seen; /* its gap count when the last run ended */
  __u32 next_tcp_sequence;
  __u32 epoch;     /* in which the stream was last current */
  __u32 period;    /* at which its latest run was chosen */
  bool is_tls;     /* its stream holds plaintext from the uprobes */
  bool tls_unread; /* no plaintext has been read yet */
  bool is_client;
  bool is_tcp;
  __u8 address[16] __attribute__((aligned(8)));
  struct hk_stream stream;
};

const volatile struct hk_command_table command_table = {0};
struct hk_server_table server_table = {0};

/* Only an agent that can take the hook off needs to know what it costs. */
/* Not a bool: the skeleton would spell that _Bool, which C++ lacks. */
const volatile __u8 counts_entries = 0;
struct hk_entry_count entry_counts[HK_ENTRY_COUNTS];

/* Both of these are indexed by a hash of the socket. Sockets that share an entry cost each other a
 * lookup or feign a gap, and never hide one. */
enum { GAP_COUNTERS = 1 << 14 };
/* How many of the sockets are in a run, a byte each, so that all of it takes one TLB entry. */
__u32 followed_counts[HK_FOLLOWED_COUNTERS / 4] __attribute__((aligned(4096)));
/* Changes whenever a read goes by unseen. TCP sockets can do without, as they count their bytes. */
static __u32 gap_counts[GAP_COUNTERS];

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, LANES);
  __type(key, __u32);
  __type(value, struct hk_scratch);
} scratch_space SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, HK_MAX_CONNECTIONS);
  __type(key, __u64);
  __type(value, struct connection);
} connections SEC(".maps");

/* Inodes of Unix sockets that were open before their server was watched. */
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, HK_MAX_CONNECTIONS);
  __type(key, __u64);
  __type(value, __u8);
} older_sockets SEC(".maps");

struct tls_call {
  __u64 ssl;
  __u64 buffer;
  __u32 epoch;
  __u32 writes;
};

/* By thread: the SSL_read or SSL_write that it is in. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, HK_MAX_CONNECTIONS);
  __type(key, __u32);
  __type(value, struct tls_call);
} tls_calls SEC(".maps");

/* The socket that each session last read from. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, HK_MAX_CONNECTIONS);
  __type(key, struct hk_tls_session);
  __type(value, __u64);
} tls_sockets SEC(".maps");

/* Processes that may be new servers. */
struct {
  __uint(type, BPF_MAP_TYPE_QUEUE);
  __uint(max_entries, 4096);
  __type(value, __u32);
} arrivals SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, HK_RING_BYTES);
} ring SEC(".maps");

_Static_assert(BPF_RINGBUF_HDR_SZ + sizeof(struct hk_output) <= HK_MAX_CHUNK_BYTES, "chunk size");

HK_PROVIDED struct hk_scratch* hk_scratch_of(__u32 lane) {
  return bpf_map_lookup_elem(&scratch_space, &lane);
}

HK_PROVIDED const struct hk_command_table* hk_commands(void) {
  const volatile void* table = &command_table;
  asm("" : "+r"(table)); /* or the compiler would take the table for the zeros it is built with */
  return (const struct hk_command_table*)table;
}

HK_PROVIDED bool hk_copy_from_server(void* to, __u32 size, __u64 address) {
  return bpf_probe_read_user(to, size, (const void*)address) == 0;
}

/* Waking the agent would cost the server far more than parsing does. The agent drains on a timer.
 */
HK_PROVIDED bool hk_send_to_agent(void* chunk, __u32 size) {
  return bpf_ringbuf_output(&ring, chunk, size, BPF_RB_NO_WAKEUP) == 0;
}
