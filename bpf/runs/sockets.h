/* What the kernel's own structures say about a socket. */
#pragma once

#include "kernel_types.h"
#include "maps.h"

#include <bpf/bpf_core_read.h>

struct socket_identity {
  const struct sock* sock; /* null if the descriptor is not a socket */
  __u64 inode;
  __u32 tcp_sequence; /* of the next byte to read; meaningless for other protocols */
};

HK_INLINE __u32 tcp_read_sequence(const struct sock* sock) {
  return BPF_CORE_READ((const struct tcp_sock*)sock, copied_seq);
}

HK_INLINE struct socket_identity socket_of_descriptor(__u32 descriptor) {
  const struct task_struct* task = (const struct task_struct*)bpf_get_current_task();
  struct file** files = BPF_CORE_READ(task, files, fdt, fd);
  const struct file* file = 0;
  bpf_probe_read_kernel((void*)&file, sizeof(void*), (const void*)(files + descriptor));
  const struct inode* inode = BPF_CORE_READ(file, f_inode);
  if ((BPF_CORE_READ(inode, i_mode) & S_IFMT) != S_IFSOCK) return (struct socket_identity){0};
  const struct socket* socket = BPF_CORE_READ(file, private_data);
  const struct sock* sock = BPF_CORE_READ(socket, sk);
  return (struct socket_identity){sock, BPF_CORE_READ(inode, i_ino), tcp_read_sequence(sock)};
}

/* The verifier knows this pointer's type, so these are plain loads. */
HK_INLINE struct socket_identity socket_of_tracepoint(struct sock* sock) {
  const struct tcp_sock* tcp = bpf_skc_to_tcp_sock(sock);
  return (struct socket_identity){sock, sock->sk_socket->file->f_inode->i_ino,
                                  tcp ? tcp->copied_seq : 0};
}

HK_INLINE __u16 family_of(const struct sock* sock) {
  return BPF_CORE_READ(sock, __sk_common.skc_family);
}

/* An accepted socket inherits its listener's backlog, on whatever port. One that the server opened
 * itself, to its primary or for MIGRATE, has none. The port covers `tcp-backlog 0`. */
HK_INLINE bool accepted_from_client(const struct sock* sock, const struct hk_server* server) {
  const __u16 port = BPF_CORE_READ(sock, __sk_common.skc_num);
  return port != server->bus_port &&
         (BPF_CORE_READ(sock, sk_max_ack_backlog) || port == server->port);
}

/* Expects `connection` to be zeroed. */
HK_INLINE void describe_socket(struct connection* connection, const struct sock* sock,
                               const struct hk_server* server) {
  const __u16 family = family_of(sock);
  if (BPF_CORE_READ(sock, sk_type) != SOCK_STREAM) return;
  connection->is_client = family == AF_UNIX;
  if (family != AF_INET && family != AF_INET6) return;
  connection->is_client = accepted_from_client(sock, server);
  connection->is_tcp = BPF_CORE_READ(sock, sk_protocol) == IPPROTO_TCP;
  if (family == AF_INET) {
    connection->address[10] = connection->address[11] = 0xff;
    bpf_core_read(connection->address + 12, 4, &sock->__sk_common.skc_daddr);
  } else if (bpf_core_field_exists(sock->__sk_common.skc_v6_daddr)) {
    bpf_core_read(connection->address, 16, &sock->__sk_common.skc_v6_daddr);
  }
}

/* Whether the `size` bytes just read were the connection's first. A segment that arrives between
 * the two loads makes the answer a wrong no, so they get a second try. */
HK_INLINE bool tcp_read_first_bytes(const struct sock* sock, __u32 size) {
  const struct tcp_sock* tcp = (const struct tcp_sock*)sock;
  for (int attempt = 0; attempt < 2; attempt++) {
    const __u32 waiting = BPF_CORE_READ(tcp, rcv_nxt) - tcp_read_sequence(sock);
    if (BPF_CORE_READ(tcp, bytes_received) - waiting == size) return true;
  }
  return false;
}
