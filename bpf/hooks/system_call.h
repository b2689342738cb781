/* The hook on every system call, for kernels without the socket tracepoints. */
#pragma once

#include "hooks/calls.h"

SEC("tp_btf/sys_exit")
int on_system_call(const __u64* arguments) {
  count_entry(arguments);
  const struct pt_regs* registers = (const struct pt_regs*)arguments[0];
  const int number = CALL_NUMBER(registers);
  if (!is_read(number) && !is_write(number)) return 0;
  const int size = size_of(arguments[1]);
  if (size < 0) return 0;
  struct call call = {.server = current_server(), .size = size};
  if (!call.server) return 0;
  const __u32 descriptor = CALL_DESCRIPTOR(registers);
  call.socket_id = (__u64)call.server->pid << 32 | descriptor;
  call.socket_hash = spread(call.server->pid) + descriptor; /* neighbours share cache lines */
  call.buffer = CALL_BUFFER(registers);

  if (is_write(number)) {
    const bool taken = size && may_be_followed(&call) && take_write(&call, number == CALL_WRITEV);
    if (size && !taken && consider_write(&call)) take_push(&call, number == CALL_WRITEV);
  } else if (consider_read(&call, false)) {
    const struct socket_identity identity = socket_of_descriptor(descriptor);
    if (identity.sock) take_read(&call, identity);
  }
  return 0;
}
