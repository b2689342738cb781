/* The CPU sampler. The scheduler's tick interrupts a running thread a few hundred times a second
 * anyway. If that is a server's main thread, this hook reads what it was doing. It writes nothing
 * to the server, which stands still meanwhile. */
#pragma once

#include "cpu/command.h"
#include "cpu/search.h"
#include "cpu/stack.h"
#include "runs/sampling.h"

/* The agent sets these. */
const volatile __u64 tick_ns = 0;
const volatile __u32 ticks_per_sample = 1;

/* Other timers expire too, and some in step with the server's own work. The tick's function has no
 * lasting name, so it is learnt: it is that of a timer which expires again exactly one tick later.
 */
static __u64 tick_function;

enum { REMEMBERED_TIMERS = 1024 };
static __u64 last_expiries[REMEMBERED_TIMERS];

HK_INLINE bool is_tick(const struct hrtimer* timer) {
  const __u64 function = (__u64)BPF_CORE_READ(timer, function);
  if (tick_function) return function == tick_function;
  const __u64 expiry = BPF_CORE_READ(timer, _softexpires);
  __u64* last =
      &last_expiries[(bpf_get_smp_processor_id() * 37 + (function >> 4)) % REMEMBERED_TIMERS];
  if (expiry - *last == tick_ns && BPF_CORE_READ(timer, is_hard)) tick_function = function;
  *last = expiry;
  return false;
}

HK_INLINE void take_sample(struct hk_server* server, struct tick_scratch* scratch) {
  scratch->pid = server->pid;
  const struct hk_image* image = image_of(scratch);
  if (!image) return;
  scratch->layout = image->layout;
  scratch->depth = 0;
  scratch->output.chunk =
      (struct hk_chunk){.time_ns = bpf_ktime_get_ns(), .pid = server->pid, .flags = HK_CHUNK_CPU};
  struct hk_cpu_record* record = &scratch->output.record;
  __builtin_memset(__builtin_assume_aligned(record, 8), 0, offsetof(struct hk_cpu_record, label));

  const __u64 instruction = read_stack(scratch, image);
  const bool nested = scratch->depth > 1;
  if (nested) record->flags |= HK_CPU_NESTED;
  /* While a script yields, the client may be another, whose command is only being refused. */
  if ((scratch->depth || (record->landmarks & 1 << HK_IN_DISPATCH)) &&
      !(record->landmarks & 1 << HK_IN_YIELD)) {
    /* EXEC swaps each command's arguments in, a field at a time. */
    if (scratch->layout.client)
      read_command(scratch, server, image->server.begin,
                   scratch->depth && landmark_at(instruction) != HK_IN_EXEC);
    /* Once the client is known, only a script's inner client remains to be found. */
    const bool in_script = nested && record->label_size;
    if (server->searches && (!scratch->layout.client || in_script)) {
      server->searches--;
      search_for_layout();
      record->flags |= HK_CPU_SEARCHED;
    }
  }
  hk_send_to_agent(&scratch->output, sizeof(struct hk_chunk) + sizeof(*record) +
                                         at_most(record->key_length, HK_MAX_KEY_BYTES));
}

SEC("tp_btf/hrtimer_expire_entry")
int on_timer(const __u64* arguments) {
  const __u64 ids = bpf_get_current_pid_tgid();
  struct hk_server* server = (__u32)ids == ids >> 32 ? server_with(ids >> 32) : 0;
  if (!server && tick_function) return 0;
  if (!is_tick((const struct hrtimer*)arguments[0]) || !server) return 0;
  if (++server->ticks < ticks_per_sample) return 0;
  server->ticks = 0;
  struct tick_scratch* scratch = tick_scratch();
  if (scratch) take_sample(server, scratch);
  return 0;
}
