/* The hooks: thin adapters from the kernel's tracepoints to connections.h. The agent loads either
 * the two socket programs or the system call one, and the others as its options need them. */
#include "arrivals.h"
#include "connections.h"
#include "tls.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

HK_INLINE bool is_read(int number) { return number == CALL_READ || number == CALL_RECVFROM; }
HK_INLINE bool is_write(int number) {
  return number == CALL_WRITE || number == CALL_WRITEV || number == CALL_SENDTO;
}

/* The socket tracepoints carry no buffer, but the task's saved registers do. */
HK_INLINE const struct pt_regs* current_registers(void) {
  return (const struct pt_regs*)bpf_task_pt_regs(bpf_get_current_task_btf());
}

/* Recent kernels compile this helper to a load, where bpf_get_current_pid_tgid() stays a call. */
HK_INLINE struct hk_server* socket_server(void) {
  return server_with(bpf_get_current_task_btf()->tgid);
}

/* A reset ends a connection as the end of the stream does. Other errors stay negative. */
HK_INLINE int size_of(int result) { return result == -ECONNRESET ? 0 : result; }

HK_INLINE __u32 spread(__u32 number) { return number * 0x9E3779B1U >> 16; }

HK_INLINE struct call socket_call(const __u64* arguments) {
  /* The verifier allows no multiplying of a pointer, but its lower half is a plain number. */
  __u32 lower = arguments[0];
  asm("%0 = %1" : "=w"(lower) : "w"(lower));
  return (struct call){
      .socket_id = arguments[0], .socket_hash = spread(lower >> 6), .size = size_of(arguments[1])};
}

SEC("tp_btf/sock_recv_length")
int on_socket_read(const __u64* arguments) {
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
  struct call call = socket_call(arguments);
  if ((int)call.size <= 0 || !may_be_followed(&call)) return 0;
  call.server = socket_server();
  if (!call.server) return 0;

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
    if (size && may_be_followed(&call)) take_write(&call, number == CALL_WRITEV);
  } else if (consider_read(&call, false)) {
    const struct socket_identity identity = socket_of_descriptor(descriptor);
    if (identity.sock) take_read(&call, identity);
  }
  return 0;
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

/* Fires on exec, and when a thread names itself. */
SEC("tp_btf/task_rename")
int on_rename(const __u64* arguments) {
  note_name((const char*)arguments[1]);
  return 0;
}
