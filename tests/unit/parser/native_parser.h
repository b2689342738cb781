/* The kernel's parser as a native library. Each function stands for one call of a hook. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "resp/state.h"

struct native_socket {
  struct hk_stream stream;
  struct hk_losses losses; /* over all calls */
  struct hk_chunk header;
  __u32 thinning;
  const struct hk_command_table* commands;
  bool (*send)(void* owner, const void* chunk, __u32 size); /* false if the ring is full */
  void* owner;
};

void native_read(struct native_socket* socket, const void* bytes, __u32 size, __u32 weight,
                 bool at_first_byte);
/* If `vectored`, `buffer` is an array of struct iovec. */
void native_write(struct native_socket* socket, const void* buffer, __u32 size, bool vectored);
void native_skip_read(struct native_socket* socket);
bool native_needs_read(const struct native_socket* socket);

#ifdef __cplusplus
}
#endif
