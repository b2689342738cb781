/* The watched servers, in memory that the agent and the hooks share. */
#pragma once

#include "hotkeyd/limits.h"
#include "hotkeyd/records.h"

enum hk_server_flag {
  /* Every Unix socket that the server had when watching began is in the `older_sockets` map. */
  HK_SERVER_OLDER_SOCKETS_LISTED = 1 << 0,
  /* The uprobes on its TLS library are all in place. */
  HK_SERVER_READING_TLS = 1 << 1,
  /* Its period is not fixed by the user. */
  HK_SERVER_FOLLOWS_LOAD = 1 << 2,
};

/* The hooks only add to these. All but the first are scaled for sampling. */
struct hk_server_counters {
  __u64 spent_ns; /* in sampled calls */
  __u64 full_ns;  /* that they would have spent on all calls */
  __u64 reads;
  __u64 lost_commands;
  __u64 unparsed_bytes;
  __u64 unparsed_commands;
  __u64 encrypted_bytes; /* that went by unread */
  __u64 pushed_bytes;    /* to subscribers */
};

/* All that an unsampled call needs is in the first cache line. */
struct hk_server {
  __u32 pid;
  __u32 period; /* one read in this many is sampled; none if 0 */
  __u32 next;   /* in the bucket's chain */
  __u32 flags;
  __u16 port;     /* a client port, or 0 */
  __u16 bus_port; /* of a cluster node, or 0 */
  __u16 reads_per_draw;
  __u16 reads_of_draw; /* the hooks write this and the next two */
  __u64 random;
  __u64 write_random;
  __u32 epoch;    /* changes whenever calls may have gone by without any hook */
  __u32 thinning; /* above 1, one request in this many of a sampled read is kept */
  __u16 searches; /* how many more ticks may search for its layout */
  __u16 ticks;    /* since the last that was sampled */
  __u32 unused;
  /* The fail-safe: at a time t, `spent_ns` may be this plus t >> HK_ALLOWANCE_SHIFT. */
  __s64 allowance_ns;
  struct hk_server_counters counters;
} __attribute__((aligned(64)));
HK_ASSERT_SIZE(struct hk_server, 128);

/* How often a hook has been entered by the threads whose kernel stacks share this count. Each has a
 * cache line to itself, so busy threads seldom slow each other. */
struct hk_entry_count {
  __u64 entries;
} __attribute__((aligned(64)));

/* How each entry of the `connections` map begins, so that the agent can clear up. */
struct hk_connection_head {
  __u32 pid;
  __u16 counter; /* which of the followed counts it is in, while it is followed */
  __u8 followed;
  __u64 inode; /* tells a new socket from an old one at the same address or descriptor */
};

struct hk_tls_session {
  __u64 ssl;
  __u64 pid;
};

/* A hash table by process id that costs a hook two loads, where a BPF map would cost a call. */
struct hk_server_table {
  __u16 first_in_bucket[HK_SERVER_BUCKETS];
  struct hk_server servers[HK_MAX_SERVERS];
};
