/* The few kernel fields that the hooks read. CO-RE finds their offsets when the object loads, so
 * the build needs no kernel's BTF. */
#pragma once

#include <linux/types.h>

enum { AF_UNIX = 1, AF_INET = 2, AF_INET6 = 10 };
enum { ECONNRESET = 104, TCP_LISTEN = 10 };
enum { SOCK_STREAM = 1, IPPROTO_TCP = 6, MSG_PEEK = 2, S_IFMT = 0170000, S_IFSOCK = 0140000 };

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct inode {
  unsigned short i_mode;
  unsigned long i_ino;
};
struct file {
  struct inode* f_inode;
  void* private_data;
};
struct fdtable {
  unsigned int max_fds;
  struct file** fd;
};
struct files_struct {
  struct fdtable* fdt;
};
struct hrtimer {
  __s64 _softexpires;
  void* function;
  __u8 is_hard;
};

struct mm_struct {
  unsigned long start_stack;
};

struct task_struct {
  int tgid;
  void* stack;
  struct mm_struct* mm;
  struct files_struct* files;
};
struct in6_addr {
  union {
    __u8 u6_addr8[16];
  } in6_u;
};
struct sock_common {
  __be32 skc_daddr;
  __u16 skc_num;
  unsigned short skc_family;
  unsigned char skc_state;
  struct in6_addr skc_v6_daddr;
};
struct socket {
  struct file* file;
  struct sock* sk;
};
struct sock {
  struct sock_common __sk_common;
  struct socket* sk_socket;
  __u32 sk_max_ack_backlog;
  __u16 sk_type;
  __u16 sk_protocol;
};
struct tcp_sock {
  __u64 bytes_received;
  __u32 rcv_nxt;
  __u32 copied_seq;
};

#if defined(__TARGET_ARCH_x86)
struct pt_regs {
  unsigned long di, si, ax, orig_ax, ip, sp;
};
enum { CALL_READ = 0, CALL_WRITE = 1, CALL_WRITEV = 20, CALL_SENDTO = 44, CALL_RECVFROM = 45 };
#define CALL_NUMBER(registers) ((int)(registers)->orig_ax)
#define CALL_DESCRIPTOR(registers) ((__u32)(registers)->di)
#define CALL_BUFFER(registers) ((registers)->si)
#define FIRST_ARGUMENT(registers) ((registers)->di)
#define RESULT(registers) ((registers)->ax)
/* These take a pointer whose type the verifier does not know. */
#define SAVED_CALL_NUMBER(registers) BPF_CORE_READ(registers, orig_ax)
#define SAVED_INSTRUCTION(registers) BPF_CORE_READ(registers, ip)
#define SAVED_FRAME(registers) BPF_CORE_READ(registers, sp)
#elif defined(__TARGET_ARCH_arm64)
struct pt_regs {
  __u64 regs[31];
  __u64 pc;
  __u64 orig_x0; /* x0 itself holds the result by now */
  __s32 syscallno;
};
enum { CALL_READ = 63, CALL_WRITE = 64, CALL_WRITEV = 66, CALL_SENDTO = 206, CALL_RECVFROM = 207 };
#define CALL_NUMBER(registers) ((registers)->syscallno)
#define CALL_DESCRIPTOR(registers) ((__u32)(registers)->orig_x0)
#define CALL_BUFFER(registers) ((registers)->regs[1])
#define FIRST_ARGUMENT(registers) ((registers)->regs[0])
#define RESULT(registers) ((registers)->regs[0])
#define SAVED_CALL_NUMBER(registers) BPF_CORE_READ(registers, syscallno)
#define SAVED_INSTRUCTION(registers) BPF_CORE_READ(registers, pc)
#define SAVED_FRAME(registers) BPF_CORE_READ(registers, regs[29])
#else
#error "hotkeyd builds for x86-64 and arm64"
#endif

#pragma clang attribute pop
