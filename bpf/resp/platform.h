/* All that the parser needs from its surroundings. The BPF object provides it in hotkeyd.bpf.c;
 * the tests provide it natively, so that sanitizers and fuzzers run the same parser. */
#pragma once

#include "state.h"

#define HK_INLINE static inline __attribute__((always_inline))

/* The verifier checks a global function once, however often it is called. On Linux 5.10 such a
 * function takes only numbers, so each finds the scratch space again from its `lane`. */
#define HK_GLOBAL __attribute__((noinline))

#ifdef __bpf__
#define HK_PROVIDED HK_INLINE
HK_INLINE __u64 hk_load(const __u8* bytes) { return *(const volatile __u64*)bytes; }
#else
#define HK_PROVIDED
HK_INLINE __u64 hk_load(const __u8* bytes) {
  __u64 word = 0;
  __builtin_memcpy(&word, bytes, sizeof(word));
  return word;
}
#endif

/* An offset that the verifier can see is in bounds. Reading it afresh also hides what the compiler
 * knows of it, which would drop the mask and multiply the verifier's states. */
#define HK_OFFSET(field, size) (*(const volatile __u32*)&(field) & ((size) - 1))

HK_PROVIDED struct hk_scratch* hk_scratch_of(__u32 lane);
HK_PROVIDED const struct hk_command_table* hk_commands(void);
HK_PROVIDED bool hk_copy_from_server(void* to, __u32 size, __u64 address);
HK_PROVIDED bool hk_send_to_agent(void* chunk, __u32 size);
