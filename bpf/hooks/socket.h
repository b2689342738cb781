/* The hook on the socket tracepoints, from Linux 6.3. */
#pragma once

#include "hooks/calls.h"

/* The socket tracepoints carry no buffer, but the task's saved registers do. */
HK_INLINE const struct pt_regs* current_registers(void) {
  return (const struct pt_regs*)bpf_task_pt_regs(bpf_get_current_task_btf());
}

/* Recent kernels compile this helper to a load, where bpf_get_current_pid_tgid() stays a call. */
HK_INLINE struct hk_server* socket_server(void) {
  return server_with(bpf_get_current_task_btf()->tgid);
}

HK_INLINE struct call socket_call(const __u64* arguments) {
  return (struct call){.socket_id = arguments[0],
                       .socket_hash = spread(lower_half(arguments[0]) >> 6),
                       .size = size_of(arguments[1])};
}

SEC("tp_btf/sock_recv_length")
int on_socket_read(const __u64* arguments) {
  count_entry(arguments);
  struct hk_server* server = socket_server();
  if (!server || (arguments[2] & MSG_PEEK)) return 0;
  struct call call = socket_call(arguments);
  struct sock* sock = (struct sock*)arguments[0];
  call.server = server;
  if ((int)call.size < 0 || !consider_read(&call, sock->sk_protocol == IPPROTO_TCP)) return 0;

  const struct pt_regs* registers = current_registers();
  if (is_read(CALL_NUMBER(registers))) call.buffer = CALL_BUFFER(registers);
  take_read(&call, socket_of_tracepoint(sock));
  return 0;
}

SEC("tp_btf/sock_send_length")
int on_socket_write(const __u64* arguments) {
  count_entry(arguments);
  struct call call = socket_call(arguments);
  call.server = socket_server();
  if (!call.server || (int)call.size <= 0) return 0;
  const bool followed = may_be_followed(&call);
  if (!followed && !consider_write(&call)) return 0;

  const struct pt_regs* registers = current_registers();
  const int number = CALL_NUMBER(registers);
  if (is_write(number)) call.buffer = CALL_BUFFER(registers);
  if (!followed || (!take_write(&call, number == CALL_WRITEV) && consider_write(&call)))
    take_push(&call, number == CALL_WRITEV);
  return 0;
}
