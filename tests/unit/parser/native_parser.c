#include "unit/parser/native_parser.h"

#include <stdint.h>
#include <string.h>

#include "resp/run.h"

/* Like a CPU's, it is never cleared, so it holds what other connections left there. */
static struct hk_scratch shared_scratch;
static struct native_socket* current;

struct hk_scratch* hk_scratch_of(__u32 lane) {
  (void)lane;
  return &shared_scratch;
}

const struct hk_command_table* hk_commands(void) { return current->commands; }

bool hk_copy_from_server(void* to, __u32 size, __u64 address) {
  if (size) memcpy(to, (const void*)(uintptr_t)address, size);
  return true;
}

bool hk_send_to_agent(void* chunk, __u32 size) {
  return current->send(current->owner, chunk, size);
}

static void begin_parsing(struct native_socket* socket, const void* buffer, __u32 size,
                          bool vectored) {
  current = socket;
  shared_scratch.output.chunk = socket->header;
  shared_scratch.thinning = socket->thinning;
  shared_scratch.stream = socket->stream;
  hk_open_input(&shared_scratch.input, (uintptr_t)buffer, size, vectored);
}

static void end_parsing(struct native_socket* socket) {
  socket->stream = shared_scratch.stream;
  socket->losses.commands += shared_scratch.losses.commands;
  socket->losses.unparsed_bytes += shared_scratch.losses.unparsed_bytes;
  socket->losses.unparsed_commands += shared_scratch.losses.unparsed_commands;
  socket->losses.encrypted_bytes += shared_scratch.losses.encrypted_bytes;
}

void native_read(struct native_socket* socket, const void* bytes, __u32 size, __u32 weight,
                 bool at_first_byte) {
  if (socket->stream.cluster_bus) return;
  begin_parsing(socket, bytes, size, false);
  hk_take_read(&shared_scratch, 0, weight, at_first_byte);
  end_parsing(socket);
}

void native_write(struct native_socket* socket, const void* buffer, __u32 size, bool vectored) {
  if (!hk_needs_next_write(&socket->stream)) return;
  begin_parsing(socket, buffer, size, vectored);
  hk_take_write(&shared_scratch, 0);
  end_parsing(socket);
}

void native_skip_read(struct native_socket* socket) { hk_lose_position(&socket->stream); }

bool native_needs_read(const struct native_socket* socket) {
  return hk_needs_next_read(&socket->stream);
}
