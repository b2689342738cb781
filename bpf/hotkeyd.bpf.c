/* The hooks: thin adapters from the kernel's tracepoints to sampling.h. The agent loads either the
 * two socket programs or the system call one. */
#include "sampling.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

HK_INLINE bool is_read(int number) { return number == CALL_READ || number == CALL_RECVFROM; }
HK_INLINE bool is_write(int number) {
  return number == CALL_WRITE || number == CALL_WRITEV || number == CALL_SENDTO;
}

/* The socket tracepoints carry no buffer, but the task's saved registers do. */
HK_INLINE const struct pt_regs* current_registers(void) {
  return (const struct pt_regs*)bpf_task_pt_regs(bpf_get_current_task_btf());
}

/* The verifier allows no multiplying of a pointer, but its lower half is a plain number. */
HK_INLINE struct hint* hint_of_sock(__u64 address) {
  __u32 lower = address;
  asm("%0 = %1" : "=w"(lower) : "w"(lower));
  return hint_of(lower);
}

SEC("tp_btf/sock_recv_length")
int on_socket_read(const __u64* arguments) {
  const int size = (int)arguments[1];
  struct call call = {.server = current_server(), .size = size};
  if (!call.server || size < 0 || (arguments[2] & MSG_PEEK)) return 0;
  const struct sock* sock = (const struct sock*)arguments[0];
  call.socket_id = (__u64)sock;
  call.hint = hint_of_sock(call.socket_id);
  if (!consider_read(&call)) return 0;

  const struct pt_regs* registers = current_registers();
  if (is_read(CALL_NUMBER(registers))) call.buffer = CALL_BUFFER(registers);
  take_read(&call, (struct socket_identity){sock, sock->sk_socket->file->f_inode->i_ino});
  return 0;
}

SEC("tp_btf/sock_send_length")
int on_socket_write(const __u64* arguments) {
  const int size = (int)arguments[1];
  struct call call = {.server = current_server(), .size = size};
  if (!call.server || size <= 0) return 0;
  call.socket_id = arguments[0];
  call.hint = hint_of_sock(call.socket_id);
  if (!call.hint->followed) return 0;

  const struct pt_regs* registers = current_registers();
  const int number = CALL_NUMBER(registers);
  if (is_write(number)) call.buffer = CALL_BUFFER(registers);
  take_write(&call, number == CALL_WRITEV);
  return 0;
}

SEC("tp_btf/sys_exit")
int on_system_call(const __u64* arguments) {
  const struct pt_regs* registers = (const struct pt_regs*)arguments[0];
  const int number = CALL_NUMBER(registers);
  const long size = (long)arguments[1];
  if (size < 0 || !(is_read(number) || is_write(number))) return 0;
  struct call call = {.server = current_server(), .size = size};
  if (!call.server) return 0;
  const __u32 descriptor = CALL_DESCRIPTOR(registers);
  call.socket_id = (__u64)call.server->pid << 32 | descriptor;
  call.hint = hint_of(call.socket_id);
  call.buffer = CALL_BUFFER(registers);

  if (is_write(number)) {
    if (size && call.hint->followed) take_write(&call, number == CALL_WRITEV);
  } else if (consider_read(&call)) {
    const struct socket_identity identity = socket_of_descriptor(descriptor);
    if (identity.sock) take_read(&call, identity);
  }
  return 0;
}
