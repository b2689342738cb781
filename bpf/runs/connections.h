/* A call that is sampled or followed: finds its connection, runs the parser, and keeps the
 * accounts. */
#pragma once

#include "resp/run.h"
#include "runs/sampling.h"
#include "runs/sockets.h"

enum { SHORT_CALL_BYTES = 1024, SHORT_CALLS_PER_TIMED = 4 };
enum { LONGEST_SHORT_CALL_NS = 20000, CIPHERTEXT_READ_NS = 150 };

HK_INLINE void set_followed(const struct call* call, struct connection* connection, bool followed) {
  if (!connection->is_tcp) connection->gaps_seen = *gap_count(call);
  if (followed == connection->head.followed) return;
  connection->head.followed = followed;
  const __u32 index = call->socket_hash & (HK_FOLLOWED_COUNTERS - 1);
  connection->head.counter = index;
  const __u32 one = 1U << (8 * (index % 4)); /* atomic additions come in whole words */
  __sync_fetch_and_add(&followed_counts[index / 4], followed ? one : -one);
}

HK_INLINE struct hk_scratch* begin_parsing(const struct call* call,
                                           const struct connection* connection, __u32 lane,
                                           bool vectored) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return 0;
  struct hk_chunk* chunk = &scratch->output.chunk;
  chunk->time_ns = call->time_ns;
  chunk->connection = connection->head.inode;
  chunk->draw = call->server->random >> 16;
  chunk->pid = call->server->pid;
  chunk->decrypted = lane == LANE_TLS;
  __builtin_memcpy(__builtin_assume_aligned(chunk->address, 8), connection->address, 16);
  scratch->thinning = lane == LANE_TLS ? 1 : call->server->thinning;
  scratch->stream = connection->stream;
  hk_open_input(&scratch->input, call->buffer, call->size, vectored);
  return scratch;
}

HK_INLINE void add_to(__u64* counter, __u64 amount) {
  if (amount) __sync_fetch_and_add(counter, amount);
}

HK_INLINE void count_losses(struct hk_server* server, const struct hk_losses* losses) {
  add_to(&server->counters.lost_commands, losses->commands);
  add_to(&server->counters.unparsed_bytes, losses->unparsed_bytes);
  add_to(&server->counters.unparsed_commands, losses->unparsed_commands);
  add_to(&server->counters.encrypted_bytes, losses->encrypted_bytes);
}

/* The fail-safe. The agent plans the period only once a tick, which is too late for a sudden load,
 * and never while it is stopped. So the hooks sample less as soon as they overspend. Runs that
 * were chosen under a shorter period still have to end, and are no reason to sample less again. */
HK_INLINE void spend(const struct call* call, __u64 nanoseconds, __u32 chosen_at) {
  enum { STEP = 4, NEXT_STEP_NS = 100000 };
  struct hk_server* server = call->server;
  const __u32 period = *(const volatile __u32*)&server->period;
  add_to(&server->counters.spent_ns, nanoseconds);
  add_to(&server->counters.full_ns, nanoseconds * chosen_at);
  const __s64 over = (__s64)(server->counters.spent_ns - (call->time_ns >> HK_ALLOWANCE_SHIFT)) -
                     server->allowance_ns;
  if (over <= 0 || !period || period > HK_LONGEST_PERIOD / STEP) return;
  if (chosen_at >= period) server->period = period * STEP;
  server->allowance_ns += over + NEXT_STEP_NS;
}

HK_INLINE void end_parsing(const struct call* call, struct connection* connection,
                           const struct hk_scratch* scratch) {
  const struct hk_stream* stream = &scratch->stream;
  connection->stream = *stream;
  set_followed(call, connection, hk_needs_next_write(stream) || hk_needs_next_read(stream));
  count_losses(call->server, &scratch->losses);
  if (!(call->server->flags & HK_SERVER_FOLLOWS_LOAD)) return;
  /* Reading the clock is a good part of a short call's cost, so only some are timed. */
  const __u64 began = call->time_ns;
  const bool is_short = call->size < SHORT_CALL_BYTES;
  if (is_short && (began * 0x9E3779B97F4A7C15ULL >> 32) % SHORT_CALLS_PER_TIMED) return;
  const __u64 calls = is_short ? SHORT_CALLS_PER_TIMED : 1;
  __u64 spent = bpf_ktime_get_ns() - began;
  if (is_short && spent > LONGEST_SHORT_CALL_NS) spent = LONGEST_SHORT_CALL_NS; /* interrupted */
  spend(call, spent * calls, connection->period);
  add_to(&call->server->counters.reads, calls * call->weight);
}

/* A Unix socket counts no bytes. Its read is the first if the socket is younger than the watch,
 * and no earlier read can have gone by. `earlier` is what had the same id before, if anything. */
HK_INLINE bool unix_read_first_bytes(const struct call* call, __u64 inode,
                                     const struct connection* earlier) {
  const bool no_gap = earlier ? earlier->head.followed || earlier->gaps_seen == *gap_count(call)
                              : *gap_count(call) == 0;
  return no_gap && (call->server->flags & HK_SERVER_OLDER_SOCKETS_LISTED) &&
         !bpf_map_lookup_elem(&older_sockets, &inode);
}

static const struct connection blank_connection = {0};

/* Short connections keep getting the same ids, and reusing an entry spares the map's locks. */
HK_INLINE struct connection* blank_entry(const struct call* call, struct connection* earlier) {
  if (earlier) {
    set_followed(call, earlier, false);
    *earlier = (struct connection){0};
    return earlier;
  }
  const __u64 id = call->socket_id;
  bpf_map_update_elem(&connections, &id, &blank_connection, BPF_ANY);
  return bpf_map_lookup_elem(&connections, &id);
}

HK_INLINE struct connection* open_connection(const struct call* call,
                                             struct socket_identity identity,
                                             struct connection* earlier, bool* at_first_byte) {
  const bool young = unix_read_first_bytes(call, identity.inode, earlier);
  struct connection* connection = blank_entry(call, earlier);
  if (!connection) return 0;
  connection->head.pid = call->server->pid;
  connection->head.inode = identity.inode;
  connection->epoch = call->server->epoch;
  describe_socket(connection, identity.sock, call->server);
  if (connection->is_tcp) {
    *at_first_byte = tcp_read_first_bytes(identity.sock, call->size);
  } else {
    *at_first_byte = young && family_of(identity.sock) == AF_UNIX;
    /* Should the map forget this socket, it must not pass for a new one. */
    if (!*gap_count(call)) ++*gap_count(call);
  }
  return connection;
}

HK_INLINE bool missed_a_read(const struct call* call, struct connection* connection,
                             struct socket_identity identity) {
  if (!connection->is_tcp)
    return !connection->head.followed && connection->gaps_seen != *gap_count(call);
  const __u32 expected = connection->next_tcp_sequence;
  connection->next_tcp_sequence = identity.tcp_sequence;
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

HK_INLINE bool counts_as_client(const struct connection* connection) {
  return connection->is_client && !connection->stream.cluster_bus;
}

/* A read from inside SSL_read shows which socket the session uses. */
HK_INLINE void tie_session_to_socket(const struct call* call, struct connection* connection) {
  const struct tls_call* running = running_tls_call(call->server);
  if (!running) return;
  const struct hk_tls_session session = {running->ssl, call->server->pid};
  const __u64 id = call->socket_id;
  const __u64* tied = bpf_map_lookup_elem(&tls_sockets, &session);
  if (!tied || *tied != id) bpf_map_update_elem(&tls_sockets, &session, &id, BPF_ANY);
  if (connection->is_tls) return;
  connection->is_tls = true;
  connection->stream.encrypted = false;
  hk_lose_position(&connection->stream);
  set_followed(call, connection, false);
}

HK_INLINE void count_ciphertext(const struct call* call) {
  if (is_reading_tls(call->server)) return;
  add_to(&call->server->counters.encrypted_bytes, (__u64)call->size * call->weight);
  if (call->server->flags & HK_SERVER_FOLLOWS_LOAD)
    spend(call, CIPHERTEXT_READ_NS, call->weight); /* timing it would cost as much again */
}

/* Nothing is known of what a connection did while no hook was attached. */
HK_INLINE void catch_up(const struct call* call, struct connection* connection) {
  if (connection->epoch == call->server->epoch) return;
  connection->epoch = call->server->epoch;
  connection->tls_unread = false;
  hk_lose_position(&connection->stream);
  set_followed(call, connection, false);
}

HK_INLINE void take_read(const struct call* call, struct socket_identity identity) {
  const __u64 id = call->socket_id;
  struct connection* connection = bpf_map_lookup_elem(&connections, &id);
  const bool same = connection && connection->head.inode == identity.inode;
  if (same) catch_up(call, connection);
  if (!call->size) {
    if (same && connection->is_client) take_end_of_stream(call, connection);
    return;
  }
  const bool needed = same && !connection->is_tls && hk_needs_next_read(&connection->stream);
  if (!call->weight && !needed) {
    if (connection && connection->head.followed) {
      hk_lose_position(&connection->stream);
      set_followed(call, connection, false);
    }
    ++*gap_count(call);
    return;
  }

  bool at_first_byte = false;
  if (!same) connection = open_connection(call, identity, connection, &at_first_byte);
  if (!connection) return;
  if (at_first_byte && is_reading_tls(call->server)) connection->tls_unread = true;
  tie_session_to_socket(call, connection);
  if (!counts_as_client(connection)) return;
  if (connection->is_tls) {
    count_ciphertext(call);
    return;
  }
  struct hk_scratch* scratch = begin_parsing(call, connection, LANE_READ, false);
  if (!scratch) return;
  if (missed_a_read(call, connection, identity)) hk_lose_position(&scratch->stream);
  if (call->weight) connection->period = call->weight;
  hk_take_read(scratch, LANE_READ, call->weight, at_first_byte);
  /* A handshake holds no requests, and the uprobes will read those that follow it. Under
   * sampling, its first bytes may have gone by unseen. */
  const bool may_be_handshake = connection->tls_unread || call->weight > 1;
  if (may_be_handshake && is_reading_tls(call->server)) scratch->losses.encrypted_bytes = 0;
  end_parsing(call, connection, scratch);
}

/* A read always comes first and has checked the socket's identity. Returns whether a run took it.
 */
HK_INLINE bool take_write(struct call* call, bool vectored) {
  call->time_ns = bpf_ktime_get_ns();
  const __u64 id = call->socket_id;
  struct connection* connection = bpf_map_lookup_elem(&connections, &id);
  if (!connection) return false;
  catch_up(call, connection);
  if (connection->is_tls || !hk_needs_next_write(&connection->stream)) return false;
  struct hk_scratch* scratch = begin_parsing(call, connection, LANE_WRITE, vectored);
  if (!scratch) return false;
  hk_take_write(scratch, LANE_WRITE);
  end_parsing(call, connection, scratch);
  return true;
}
