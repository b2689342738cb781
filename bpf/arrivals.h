/* Tells the agent when a server starts, which spares it from polling every process on the host. */
#pragma once

#include "maps.h"

#include "hotkeyd/server_names.h"

HK_INLINE void note_name(const char* kernel_name) {
  char name[HK_TELLING_NAME_BYTES] = {0};
  bpf_probe_read_kernel(name, sizeof(name), kernel_name);
  bool telling = false;
#pragma GCC unroll 8
  for (__u32 i = 0; i < sizeof(hk_telling_names) / sizeof(hk_telling_names[0]); i++) {
    bool same = true;
#pragma GCC unroll 8
    for (int at = 0; at < HK_TELLING_NAME_BYTES; at++) same &= name[at] == hk_telling_names[i][at];
    telling |= same;
  }
  const __u32 pid = bpf_get_current_pid_tgid() >> 32;
  if (telling) bpf_map_push_elem(&arrivals, &pid, BPF_EXIST);
}
