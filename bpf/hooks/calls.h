/* What the socket hook and the system call hook share. */
#pragma once

#include "runs/connections.h"
#include "runs/pushes.h"

/* The verifier allows no multiplying or shifting of a pointer, but its lower half is a plain
 * number. */
HK_INLINE __u32 lower_half(__u64 pointer) {
  __u32 lower = pointer;
  asm("%0 = %1" : "=w"(lower) : "w"(lower));
  return lower;
}

/* A program's arguments lie on its thread's kernel stack, which tells threads apart at no cost. */
HK_INLINE void count_entry(const __u64* arguments) {
  enum { STACK_BITS = 14 };
  if (counts_entries)
    entry_counts[lower_half((__u64)arguments) >> STACK_BITS & (HK_ENTRY_COUNTS - 1)].entries++;
}

HK_INLINE bool is_read(int number) { return number == CALL_READ || number == CALL_RECVFROM; }
HK_INLINE bool is_write(int number) {
  return number == CALL_WRITE || number == CALL_WRITEV || number == CALL_SENDTO;
}

/* A reset ends a connection as the end of the stream does. Other errors stay negative. */
HK_INLINE int size_of(int result) { return result == -ECONNRESET ? 0 : result; }

HK_INLINE __u32 spread(__u32 number) { return number * 0x9E3779B1U >> 16; }
