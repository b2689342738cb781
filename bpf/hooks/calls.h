/* What the socket hook and the system call hook share. */
#pragma once

#include "runs/connections.h"

HK_INLINE bool is_read(int number) { return number == CALL_READ || number == CALL_RECVFROM; }
HK_INLINE bool is_write(int number) {
  return number == CALL_WRITE || number == CALL_WRITEV || number == CALL_SENDTO;
}

/* A reset ends a connection as the end of the stream does. Other errors stay negative. */
HK_INLINE int size_of(int result) { return result == -ECONNRESET ? 0 : result; }

HK_INLINE __u32 spread(__u32 number) { return number * 0x9E3779B1U >> 16; }
