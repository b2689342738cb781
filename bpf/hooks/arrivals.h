/* Tells the agent when a server starts, which spares it from polling every process on the host. */
#pragma once

#include "maps.h"

#include "hotkeyd/server_names.h"

HK_INLINE void note_name(const char* kernel_name) {
  /* As one word: byte by byte, there are more paths than the verifier of Linux 5.10 will walk. */
  __u64 name = 0;
  _Static_assert(sizeof(name) == HK_TELLING_NAME_BYTES, "a telling name is one word");
  bpf_probe_read_kernel(&name, sizeof(name), kernel_name);
  bool telling = false;
#pragma GCC unroll 8
  for (__u32 i = 0; i < sizeof(hk_telling_names) / sizeof(hk_telling_names[0]); i++) {
    __u64 known;
    __builtin_memcpy(&known, hk_telling_names[i], sizeof(known));
    telling |= name == known;
  }
  const __u32 pid = bpf_get_current_pid_tgid() >> 32;
  if (telling) bpf_map_push_elem(&arrivals, &pid, BPF_EXIST);
}

/* Fires on exec, and when a thread names itself. */
SEC("tp_btf/task_rename")
int on_rename(const __u64* arguments) {
  note_name((const char*)arguments[1]);
  return 0;
}
