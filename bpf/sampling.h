/* Which calls reach the parser. Everything up to a call's first map lookup is paid on every read
 * and write of a watched server, so it is a few loads and one random number. */
#pragma once

#include "parser/run.h"
#include "sockets.h"

/* One call on one socket, as an adapter in hotkeyd.bpf.c saw it. */
struct call {
  struct hk_server* server;
  struct hint* hint;
  __u64 socket_id; /* whatever the hook can name the socket by most cheaply */
  __u64 buffer;
  __u32 size;
  __u32 weight;
};

HK_INLINE struct hk_server* current_server(void) {
  const __u32 pid = bpf_get_current_pid_tgid() >> 32;
  __u32 index = server_table.first_in_bucket[pid & (HK_SERVER_BUCKETS - 1)];
  for (int hop = 0; hop < HK_SERVERS_PER_BUCKET && index; hop++) {
    struct hk_server* server = &server_table.servers[index & (HK_MAX_SERVERS - 1)];
    if (server->pid == pid) return server;
    index = server->next;
  }
  return 0;
}

HK_INLINE struct hint* hint_of(__u64 socket_id) {
  return &hints[(socket_id * 0x9E3779B97F4A7C15ULL >> 40) & (HINTS - 1)];
}

/* Tosses the coin for a read. Returns whether the read needs a closer look. */
HK_INLINE bool consider_read(struct call* call) {
  const __u32 period = *(const volatile __u32*)&call->server->period;
  const bool chosen = period == 1 || (__u64)bpf_get_prandom_u32() * period >> 32 == 0;
  call->weight = chosen ? period : 0;
  if (chosen || call->hint->followed) return true;
  call->hint->gaps++;
  return false;
}

HK_INLINE void set_followed(struct connection* connection, struct hint* hint, bool followed) {
  if (followed != connection->followed) __sync_fetch_and_add(&hint->followed, followed ? 1 : -1);
  connection->followed = followed;
  connection->gaps_seen = hint->gaps;
}

HK_INLINE struct hk_scratch* begin_parsing(const struct call* call,
                                           const struct connection* connection, __u32 lane,
                                           bool vectored) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return 0;
  struct hk_chunk* chunk = &scratch->output.chunk;
  chunk->time_ns = bpf_ktime_get_ns();
  chunk->connection = connection->inode;
  chunk->pid = call->server->pid;
  __builtin_memcpy(__builtin_assume_aligned(chunk->address, 8), connection->address, 16);
  scratch->stream = connection->stream;
  hk_open_input(&scratch->input, call->buffer, call->size, vectored);
  return scratch;
}

HK_INLINE void add_to(__u64* counter, __u64 amount) {
  if (amount) __sync_fetch_and_add(counter, amount);
}

HK_INLINE void end_parsing(const struct call* call, struct connection* connection,
                           const struct hk_scratch* scratch) {
  const struct hk_stream* stream = &scratch->stream;
  connection->stream = *stream;
  set_followed(connection, call->hint,
               hk_needs_next_write(stream) || hk_needs_next_read(stream, call->server->period));
  struct hk_server_counters* counters = &call->server->counters;
  add_to(&counters->lost_commands, scratch->losses.commands);
  add_to(&counters->unparsed_bytes, scratch->losses.unparsed_bytes);
  add_to(&counters->encrypted_bytes, scratch->losses.encrypted_bytes);
  add_to(&counters->spent_ns, bpf_ktime_get_ns() - scratch->output.chunk.time_ns);
}

/* A Unix socket counts no bytes. Its read is the first if the socket is younger than the watch,
 * and no earlier read can have gone by. `earlier` is what had the same id before, if anything. */
HK_INLINE bool unix_read_first_bytes(const struct call* call, __u64 inode,
                                     const struct connection* earlier) {
  const bool no_gap =
      earlier ? earlier->followed || earlier->gaps_seen == call->hint->gaps : call->hint->gaps == 0;
  return no_gap && (call->server->flags & HK_SERVER_OLDER_SOCKETS_LISTED) &&
         !bpf_map_lookup_elem(&older_sockets, &inode);
}

static const struct connection blank_connection = {0};

HK_INLINE struct connection* open_connection(const struct call* call,
                                             struct socket_identity identity,
                                             struct connection* earlier, bool* at_first_byte) {
  const bool young = unix_read_first_bytes(call, identity.inode, earlier);
  if (earlier) set_followed(earlier, call->hint, false);
  const __u64 id = call->socket_id;
  bpf_map_update_elem(&connections, &id, &blank_connection, BPF_ANY);
  struct connection* connection = bpf_map_lookup_elem(&connections, &id);
  if (!connection) return 0;
  connection->inode = identity.inode;
  describe_socket(connection, identity.sock, call->server);
  if (connection->is_tcp) {
    *at_first_byte = tcp_read_first_bytes(identity.sock, call->size);
  } else {
    *at_first_byte = young && family_of(identity.sock) == AF_UNIX;
    /* Should the map forget this socket, it must not pass for a new one. */
    if (!call->hint->gaps) call->hint->gaps++;
  }
  return connection;
}

HK_INLINE bool missed_a_read(const struct call* call, struct connection* connection,
                             const struct sock* sock) {
  if (!connection->is_tcp)
    return !connection->followed && connection->gaps_seen != call->hint->gaps;
  const __u32 expected = connection->next_tcp_sequence;
  connection->next_tcp_sequence = tcp_read_sequence(sock);
  return connection->next_tcp_sequence - call->size != expected;
}

HK_INLINE void take_end_of_stream(const struct call* call, struct connection* connection) {
  struct hk_scratch* scratch = begin_parsing(call, connection, LANE_READ, false);
  if (!scratch) return;
  hk_begin_call(scratch, HK_CHUNK_CLOSED);
  hk_flush(LANE_READ);
  hk_lose_position(&scratch->stream);
  scratch->stream.reply_mode = HK_REPLIES_ON;
  end_parsing(call, connection, scratch);
}

HK_INLINE void take_read(const struct call* call, struct socket_identity identity) {
  const __u64 id = call->socket_id;
  struct connection* connection = bpf_map_lookup_elem(&connections, &id);
  const bool same = connection && connection->inode == identity.inode;
  if (!call->size) {
    if (same && connection->is_client) take_end_of_stream(call, connection);
    return;
  }
  if (!call->weight && !(same && hk_needs_next_read(&connection->stream, call->server->period))) {
    if (connection) {
      hk_lose_position(&connection->stream);
      set_followed(connection, call->hint, false);
    }
    call->hint->gaps++;
    return;
  }

  bool at_first_byte = false;
  if (!same) connection = open_connection(call, identity, connection, &at_first_byte);
  if (!connection || !connection->is_client || connection->stream.cluster_bus) return;
  struct hk_scratch* scratch = begin_parsing(call, connection, LANE_READ, false);
  if (!scratch) return;
  if (missed_a_read(call, connection, identity.sock)) hk_lose_position(&scratch->stream);
  hk_take_read(LANE_READ, call->weight, at_first_byte);
  end_parsing(call, connection, scratch);
}

/* A read always comes first and has checked the socket's identity. */
HK_INLINE void take_write(const struct call* call, bool vectored) {
  const __u64 id = call->socket_id;
  struct connection* connection = bpf_map_lookup_elem(&connections, &id);
  if (!connection || !hk_needs_next_write(&connection->stream)) return;
  const struct hk_scratch* scratch = begin_parsing(call, connection, LANE_WRITE, vectored);
  if (!scratch) return;
  hk_take_write(LANE_WRITE);
  end_parsing(call, connection, scratch);
}
