/* Records collect in the per-CPU scratch space and go to the agent a chunk at a time. */
#pragma once

#include "input.h"

enum {
  HK_KEY_PIECE_BYTES = 64,
  HK_MOST_BYTES_PER_STEP = 96, /* a piece of a key and a command record */
};

HK_INLINE void hk_discard_records(struct hk_output* output) { output->size = output->commands = 0; }

/* For bytes that hold at least one request. */
HK_INLINE void hk_count_unparsed(struct hk_scratch* scratch, __u64 bytes, __u32 weight) {
  scratch->losses.unparsed_bytes += bytes * weight;
  scratch->losses.unparsed_commands += weight;
}

HK_INLINE void hk_send_records(struct hk_scratch* scratch) {
  struct hk_output* output = &scratch->output;
  output->chunk.sequence = scratch->stream.sequence++;
  if (scratch->stream.position == HK_POSITION_KNOWN) output->chunk.flags |= HK_CHUNK_POSITION_KNOWN;
  const __u32 size = sizeof(output->chunk) + HK_OFFSET(output->size, HK_RECORDS_BYTES);
  if (!hk_send_to_agent(&output->chunk, size)) scratch->losses.commands += output->commands;
  hk_discard_records(output);
  output->chunk.flags &= HK_CHUNK_REPLIES;
}

HK_GLOBAL int hk_flush(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (scratch) hk_send_records(scratch);
  return 0;
}

HK_INLINE void hk_make_room(const struct hk_output* output, __u32 lane) {
  if (output->size >= HK_RECORDS_BYTES - HK_MOST_BYTES_PER_STEP) hk_flush(lane);
}

HK_INLINE void* hk_append(struct hk_output* output, __u32 size) {
  __u8* record = (__u8*)output->records + HK_OFFSET(output->size, HK_RECORDS_BYTES);
  output->size += size;
  return record;
}

/* Whole words are copied, so the padding is cleared: it would hold the start of a value. */
HK_INLINE void hk_emit_key(struct hk_output* output, const __u8* bytes, __u32 size, __u32 length,
                           bool last) {
  struct hk_key_record* record = hk_append(output, sizeof(*record) + ((size + 7) & ~7U));
  *record = (struct hk_key_record){
      .type = last ? HK_RECORD_KEY : HK_RECORD_KEY_PART, .size = size, .length = length};
  __u64* words = (__u64*)(record + 1);
#pragma GCC unroll 8
  for (__u64 i = 0; i < HK_KEY_PIECE_BYTES / 8; i++) {
    if (size <= 8 * i) break;
    const __u64 word = hk_load(bytes + 8 * i);
    words[i] = size < 8 * i + 8 ? hk_first_bytes(word, size & 7) : word;
  }
}

HK_INLINE void hk_emit_command(struct hk_output* output, struct hk_command_record command) {
  command.type = HK_RECORD_COMMAND;
  *(struct hk_command_record*)hk_append(output, sizeof(command)) = command;
  output->commands += command.weight;
}

HK_INLINE void hk_emit_reply(struct hk_output* output, __u8 type, __u8 kind, __u64 bytes) {
  struct hk_reply_record* record = hk_append(output, sizeof(*record));
  *record = (struct hk_reply_record){.type = type, .kind = kind, .bytes = hk_saturate(bytes)};
}
