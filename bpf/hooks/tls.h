/* TLS: uprobes on the server's SSL_read and SSL_write hand the plaintext to the same parsers. */
#pragma once

#include "runs/connections.h"

HK_INLINE void enter_tls_call(__u64 ssl, __u64 buffer, bool writes) {
  const struct hk_server* server = current_server();
  if (!server || !is_reading_tls(server)) return;
  const __u32 thread = bpf_get_current_pid_tgid();
  const struct tls_call entered = {ssl, buffer, server->epoch, writes};
  bpf_map_update_elem(&tls_calls, &thread, &entered, BPF_ANY);
}

HK_INLINE void parse_plaintext(struct call* call, struct connection* connection, bool writes) {
  struct hk_scratch* scratch = begin_parsing(call, connection, LANE_TLS, false);
  if (!scratch) return;
  if (connection->epoch != call->server->epoch) {
    hk_lose_position(&scratch->stream);
    connection->tls_unread = false;
    connection->epoch = call->server->epoch;
  }
  /* While a look's last replies are awaited, the period is 0 and no run begins. */
  const __u32 weight = call->server->period ? 1 : 0;
  if (!writes && (weight || hk_needs_next_read(&scratch->stream))) {
    hk_take_read(scratch, LANE_TLS, weight, connection->tls_unread);
    connection->tls_unread = false;
  } else if (!writes) {
    hk_lose_position(&scratch->stream);
    hk_begin_call(scratch, 0);
  } else if (hk_needs_next_write(&scratch->stream)) {
    hk_take_write(scratch, LANE_TLS);
  } else {
    hk_begin_call(scratch, 0);
  }
  connection->stream = scratch->stream;
  count_losses(call->server, &scratch->losses);
}

HK_INLINE void leave_tls_call(int result) {
  struct call call = {.server = current_server(), .size = result};
  if (!call.server) return;
  const struct tls_call* running = running_tls_call(call.server);
  if (!running) return;
  const struct tls_call entered = *running;
  const __u32 thread = bpf_get_current_pid_tgid();
  bpf_map_delete_elem(&tls_calls, &thread);
  if (result <= 0) return;

  const struct hk_tls_session session = {entered.ssl, call.server->pid};
  const __u64* socket_id = bpf_map_lookup_elem(&tls_sockets, &session);
  struct connection* connection = socket_id ? bpf_map_lookup_elem(&connections, socket_id) : 0;
  struct hk_scratch* scratch = hk_scratch_of(LANE_TLS);
  if (!connection || !scratch || !connection->is_tls || !counts_as_client(connection)) return;

  /* Unlike a tracepoint's program, a uprobe's can be preempted by itself. */
  call.buffer = entered.buffer;
  call.time_ns = bpf_ktime_get_ns();
  __sync_fetch_and_add(&scratch->users, 1);
  if (*(const volatile __u32*)&scratch->users == 1) {
    parse_plaintext(&call, connection, entered.writes);
  } else {
    connection->epoch = 0;
    if (!entered.writes) add_to(&call.server->counters.unparsed_bytes, call.size);
  }
  __sync_fetch_and_add(&scratch->users, -1);
}

SEC("uprobe")
int on_tls_read(const struct pt_regs* registers) {
  enter_tls_call(FIRST_ARGUMENT(registers), CALL_BUFFER(registers), false);
  return 0;
}

SEC("uprobe")
int on_tls_write(const struct pt_regs* registers) {
  enter_tls_call(FIRST_ARGUMENT(registers), CALL_BUFFER(registers), true);
  return 0;
}

SEC("uretprobe")
int on_tls_return(const struct pt_regs* registers) {
  leave_tls_call((int)RESULT(registers));
  return 0;
}
