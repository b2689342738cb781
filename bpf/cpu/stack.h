/* What the main thread is doing, from its registers and the return addresses on its stack. */
#pragma once

#include <bpf/bpf_core_read.h>

#include "cpu/scratch.h"
#include "kernel_types.h"

/* The agent sets this: it is the size of a task's kernel stack. */
const volatile __u32 kernel_stack_bytes = 0;

/* The task's registers as they were when it last left user mode, by interrupt or system call. */
HK_INLINE const struct pt_regs* user_registers(const struct task_struct* task) {
  if (bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs))
    return (const struct pt_regs*)bpf_task_pt_regs(bpf_get_current_task_btf());
  const __u64 stack = (__u64)BPF_CORE_READ(task, stack);
  return (const struct pt_regs*)(stack + kernel_stack_bytes - bpf_core_type_size(struct pt_regs));
}

/* The compiler would drop the mask, which older verifiers need. */
HK_INLINE __u32 landmark_entry(const struct hk_image* image, __u64 index) {
  asm volatile("" : "+r"(index));
  return image->landmarks[index & (HK_MAX_LANDMARKS - 1)];
}

HK_GLOBAL int landmark_at(__u64 address) {
  const struct tick_scratch* scratch = tick_scratch();
  const struct hk_image* image = scratch ? image_of(scratch) : 0;
  if (!image || !is_within(&image->code, address)) return HK_NOWHERE;
  const __u64 offset = address - image->code.begin;
  /* A binary search without branches, which would give the verifier a path for each entry. */
  __u64 index = 0;
  for (__u64 step = HK_MAX_LANDMARKS / 2; step; step /= 2) {
    const __u64 from = landmark_entry(image, index + step) >> HK_LANDMARK_BITS;
    __u64 beyond = (offset - from) >> 63;
    asm volatile("" : "+r"(beyond));
    index += step & (beyond - 1);
  }
  return (int)landmark_entry(image, index) & ((1 << HK_LANDMARK_BITS) - 1);
}

HK_GLOBAL int note_return_address(__u64 address) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return 0;
  const int landmark = landmark_at(address) & ((1 << HK_LANDMARK_BITS) - 1);
  scratch->output.record.landmarks |= 1 << landmark;
  if (landmark == HK_IN_COMMAND) scratch->depth++;
  return 0;
}

#if defined(__TARGET_ARCH_x86)

/* Most builds keep no frame pointers, so every word of the outermost frames is tried. A word left
 * over from an earlier call could mislead, which is why the landmarks that matter are single call
 * instructions: the caller's next call overwrites the same word. */
HK_GLOBAL int walk_stack(__u64 pointer, __u64 base) {
  struct tick_scratch* scratch = tick_scratch();
  const struct hk_image* image = scratch ? image_of(scratch) : 0;
  if (!image || pointer >= base) return 0;
  const struct hk_address_range code = image->code;
  const __u64 size = at_most((base - pointer) & ~7ULL, sizeof(scratch->page));
  if (!hk_copy_from_server(scratch->page, size, (base & ~7ULL) - size)) return 0;
  for (__u64 i = 0; i < PAGE_WORDS && i < size / 8; i++)
    if (is_within(&code, scratch->page[i])) note_return_address(scratch->page[i]);
  return 0;
}

#else

/* Every frame begins with its caller's frame pointer and the return address, which may be signed in
 * its upper bits. */
HK_GLOBAL int walk_stack(__u64 pointer, __u64 base) {
  enum { MOST_FRAMES = 128 };
  for (int i = 0; i < MOST_FRAMES && pointer && pointer < base; i++) {
    __u64 frame[2] = {0, 0};
    if (!hk_copy_from_server(frame, sizeof(frame), pointer)) break;
    note_return_address(frame[1] & ((1ULL << 48) - 1));
    pointer = frame[0];
  }
  return 0;
}

#endif

/* Returns the address of the instruction that was interrupted. */
HK_INLINE __u64 read_stack(struct tick_scratch* scratch, const struct hk_image* image) {
  const struct task_struct* task = (const struct task_struct*)bpf_get_current_task();
  const struct pt_regs* registers = user_registers(task);
  struct hk_cpu_record* record = &scratch->output.record;
  const __u64 instruction = SAVED_INSTRUCTION(registers);
  record->system_call = SAVED_CALL_NUMBER(registers);
  walk_stack(SAVED_FRAME(registers), BPF_CORE_READ(task, mm, start_stack));

  if (landmark_at(instruction) == HK_IN_NETWORK) record->landmarks |= 1 << HK_IN_NETWORK;
  for (int i = 0; i < HK_TLS_LIBRARIES; i++)
    if (is_within(&image->tls_code[i], instruction)) record->landmarks |= 1 << HK_IN_TLS;
  return instruction;
}
