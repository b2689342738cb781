/* Which calls reach the parser. Everything up to a call's first map lookup is paid on every read
 * and write of a watched server, so it is a few loads and one random number. */
#pragma once

#include "maps.h"
#include "resp/input.h"

/* One call on one socket, as a hook saw it. */
struct call {
  struct hk_server* server;
  __u64 socket_id; /* whatever the hook can name the socket by most cheaply */
  __u64 buffer;
  __u64 time_ns; /* when the closer look began */
  __u32 socket_hash;
  __u32 size;
  __u32 weight;
};

HK_INLINE struct hk_server* server_with(__u32 pid) {
  __u32 index = server_table.first_in_bucket[pid & (HK_SERVER_BUCKETS - 1)];
  for (int hop = 0; hop < HK_SERVERS_PER_BUCKET && index; hop++) {
    struct hk_server* server = &server_table.servers[index & (HK_MAX_SERVERS - 1)];
    if (server->pid == pid) return server;
    index = server->next;
  }
  return 0;
}

HK_INLINE struct hk_server* current_server(void) {
  return server_with(bpf_get_current_pid_tgid() >> 32);
}

HK_INLINE __u32* gap_count(const struct call* call) {
  return &gap_counts[call->socket_hash & (GAP_COUNTERS - 1)];
}

HK_INLINE bool may_be_followed(const struct call* call) {
  return ((const __u8*)followed_counts)[call->socket_hash & (HK_FOLLOWED_COUNTERS - 1)];
}

/* One draw serves a few reads in a row: a sampled read costs half as much when the one before has
 * warmed the caches. Threads that race here share a draw, which biases nothing. */
HK_INLINE __u64 draw(struct hk_server* server) {
  if (++server->reads_of_draw >= server->reads_per_draw) {
    server->reads_of_draw = 0;
    server->random = hk_next_random(server->random);
  }
  return server->random;
}

HK_INLINE bool is_reading_tls(const struct hk_server* server) {
  return *(const volatile __u32*)&server->flags & HK_SERVER_READING_TLS;
}

HK_INLINE const struct tls_call* running_tls_call(const struct hk_server* server) {
  if (!is_reading_tls(server)) return 0;
  const __u32 thread = bpf_get_current_pid_tgid();
  const struct tls_call* running = bpf_map_lookup_elem(&tls_calls, &thread);
  return running && running->epoch == server->epoch ? running : 0;
}

/* Tosses the coin for a read. Returns whether the read needs a closer look. */
HK_INLINE bool consider_read(struct call* call, bool known_tcp) {
  /* The uprobes need every read inside SSL_read, to tie a session to its socket. */
  const __u32 period =
      running_tls_call(call->server) ? 1 : *(const volatile __u32*)&call->server->period;
  const bool chosen = period && hk_one_in(period, draw(call->server));
  call->weight = chosen ? period : 0;
  if (chosen || may_be_followed(call)) {
    call->time_ns = bpf_ktime_get_ns();
    return true;
  }
  if (!known_tcp) ++*gap_count(call);
  return false;
}
