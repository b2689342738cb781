/* Runs: the stretches of a connection that are followed without a gap. A run starts at a sampled
 * read, and lasts until its requests are whole and their replies written.
 *
 * A hook copies the connection's stream into the scratch space, opens the input, and calls
 * hk_take_read() or hk_take_write(). */
#pragma once

#include "entry.h"
#include "reply.h"
#include "request.h"

enum {
  HK_STEPS_PER_BATCH = 8,
  HK_UNSAMPLED_READS_TOLERATED = 64,
  /* Inline text cannot be re-entered, so such a connection is followed without gaps. If that costs
   * so much that the agent raises the period past this, its bytes count as unparsed instead. */
  HK_INLINE_PERIOD_LIMIT = 16,
};

/* Under the usual mitigations a function's return costs as much as a step, so steps go in batches.
 */
HK_INLINE int hk_parse_batch(__u32 lane, bool replies) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_MALFORMED;
#pragma GCC unroll 1
  for (int i = 0; i < HK_STEPS_PER_BATCH; i++) {
    const int step = replies ? hk_reply_step(scratch, lane) : hk_request_step(scratch, lane);
    if (step != HK_CONTINUE) return step;
  }
  return HK_CONTINUE;
}

HK_GLOBAL int hk_parse_requests(__u32 lane) { return hk_parse_batch(lane, false); }
HK_GLOBAL int hk_parse_replies(__u32 lane) { return hk_parse_batch(lane, true); }

HK_GLOBAL int hk_parse_round(__u32 lane, __u32 replies) {
  for (int i = 0; i < HK_STEPS_PER_ROUND / HK_STEPS_PER_BATCH; i++) {
    const int step = replies ? hk_parse_replies(lane) : hk_parse_requests(lane);
    if (step != HK_CONTINUE) return step;
  }
  return HK_CONTINUE;
}

/* Returns HK_CONTINUE if the steps ran out. */
HK_GLOBAL int hk_parse_rounds(__u32 lane, __u32 replies) {
  for (int i = 0; i < HK_ROUNDS; i++) {
    const int step = hk_parse_round(lane, replies);
    if (step != HK_CONTINUE) return step;
  }
  return HK_CONTINUE;
}

/* A short call takes one batch, and is spared the calls to the loops. */
HK_INLINE int hk_parse(__u32 lane, bool replies) {
  const int step = replies ? hk_parse_replies(lane) : hk_parse_requests(lane);
  return step == HK_CONTINUE ? hk_parse_rounds(lane, replies) : step;
}

HK_INLINE bool hk_inside_sampled_request(const struct hk_stream* stream) {
  return stream->request.phase != HK_BETWEEN_REQUESTS && stream->request.weight;
}

HK_INLINE bool hk_follows_inline(const struct hk_stream* stream, __u32 period) {
  return stream->speaks_inline && period && period <= HK_INLINE_PERIOD_LIMIT;
}

/* Whether the next read must be parsed even if it is not sampled. */
HK_INLINE bool hk_needs_next_read(const struct hk_stream* stream, __u32 period) {
  if (stream->position == HK_POSITION_LOST) return false;
  if (stream->speaks_inline) return hk_follows_inline(stream, period);
  return hk_inside_sampled_request(stream) ||
         ((stream->awaiting_replies || stream->in_transaction) &&
          stream->unsampled_reads < HK_UNSAMPLED_READS_TOLERATED);
}

/* With replies off there should be no write. One shows that the server did not take that mode. */
HK_INLINE bool hk_needs_next_write(const struct hk_stream* stream) {
  return stream->awaiting_replies || stream->reply_mode == HK_REPLIES_OFF;
}

HK_INLINE void hk_stop_pairing(struct hk_scratch* scratch, __u16 outcome) {
  struct hk_stream* stream = &scratch->stream;
  scratch->output.chunk.flags |= outcome;
  stream->replies_due = 0;
  stream->awaiting_replies = stream->wants_elements = false;
  if (outcome == HK_CHUNK_SETTLED) return;
  stream->in_transaction = false;
  stream->reply = (struct hk_reply){0};
}

/* Requests have gone by unseen. Reply-off mode is kept, since such clients keep it too. */
HK_INLINE void hk_lose_position(struct hk_stream* stream) {
  stream->position = HK_POSITION_LOST;
  stream->request.phase = HK_BETWEEN_REQUESTS;
  stream->request.weight = stream->request.carry.size = 0;
  stream->reply = (struct hk_reply){0};
  stream->replies_due = stream->unsampled_reads = 0;
  stream->awaiting_replies = stream->wants_elements = false;
  stream->in_transaction = stream->speaks_inline = false;
  if (stream->reply_mode == HK_REPLIES_SKIP_NEXT) stream->reply_mode = HK_REPLIES_ON;
}

HK_INLINE void hk_begin_call(struct hk_scratch* scratch, __u16 flags) {
  scratch->losses = (struct hk_losses){0};
  scratch->entry_passed = false;
  scratch->output.chunk.flags = flags;
  hk_discard_records(&scratch->output);
}

/* Starts a run, if this read allows one. */
HK_GLOBAL int hk_enter(__u32 lane, __u32 at_first_byte) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return false;
  struct hk_stream* stream = &scratch->stream;
  struct hk_input* input = &scratch->input;
  if (!hk_fill_window(input)) {
    hk_fail_to_start(scratch, input->size, true);
    return false;
  }
  if (hk_looks_like_cluster_bus(input)) stream->cluster_bus = true;
  if (hk_looks_like_tls(input)) stream->encrypted = true;
  if (stream->cluster_bus) return false;
  if (at_first_byte && !stream->encrypted) {
    stream->position = HK_POSITION_KNOWN;
    scratch->output.chunk.flags |= HK_CHUNK_FIRST_BYTE;
    return true;
  }

  const bool opens = input->size == 1 ? input->window[0] == '*' : hk_opens_array(input->window);
  const int entry = opens ? 0 : hk_find_entry(lane);
  if (entry == HK_NO_ENTRY) {
    hk_fail_to_start(scratch, input->size, !stream->encrypted && hk_holds_inline_commands(lane));
    return false;
  }
  stream->position = HK_POSITION_LIKELY;
  scratch->output.chunk.flags |= HK_CHUNK_AFTER_GAP;
  stream->entered_mid_read = entry != 0;
  if (entry == 0) return true;

  /* The bytes before the entry end a request, whose reply comes first. */
  input->at = entry;
  if (scratch->read_weight == 1) scratch->losses.unparsed_bytes += entry;
  if (stream->reply_mode != HK_REPLIES_OFF) {
    hk_emit_command(&scratch->output, (struct hk_command_record){0});
    stream->replies_due++;
  }
  return true;
}

HK_INLINE void hk_abandon_read(struct hk_scratch* scratch, int step) {
  struct hk_stream* stream = &scratch->stream;
  if (step == HK_MALFORMED && stream->position != HK_POSITION_KNOWN) {
    hk_discard_records(&scratch->output);
    scratch->output.chunk.flags |= HK_CHUNK_MALFORMED;
    hk_fail_to_start(scratch, scratch->input.size, false);
  } else {
    const __u64 partial = stream->request.phase == HK_BETWEEN_REQUESTS ? 0 : stream->request.bytes;
    scratch->losses.unparsed_bytes +=
        (partial + hk_unread(&scratch->input)) * stream->request.weight;
    scratch->output.chunk.flags |= HK_CHUNK_UNPAIRED | HK_CHUNK_POSITION_KNOWN;
  }
  hk_lose_position(stream);
}

/* `weight` is the sampling period if this read was chosen, and 0 if a run only needs it. */
HK_INLINE void hk_take_read(struct hk_scratch* scratch, __u32 lane, __u32 weight,
                            bool at_first_byte) {
  struct hk_stream* stream = &scratch->stream;
  hk_begin_call(scratch, 0);
  scratch->read_weight = weight;
  if (!weight && !hk_inside_sampled_request(stream)) stream->unsampled_reads++;
  if (stream->position != HK_POSITION_LOST)
    hk_take_carry(&scratch->input, &stream->request.carry);
  else if (!hk_enter(lane, at_first_byte))
    return;

  const int step = hk_parse(lane, false);
  if (step == HK_END_OF_INPUT) {
    hk_leave_carry(&scratch->input, &stream->request.carry);
    if (stream->replies_due) stream->awaiting_replies = true;
    if (!stream->entered_mid_read && stream->request.phase == HK_BETWEEN_REQUESTS)
      scratch->output.chunk.flags |= HK_CHUNK_ALIGNED;
    if (!stream->awaiting_replies) scratch->output.chunk.flags |= HK_CHUNK_SETTLED;
  } else {
    hk_abandon_read(scratch, step);
  }
  hk_send_records(scratch);
}

/* Returns whether there is anything to tell the agent. */
HK_INLINE bool hk_end_write(struct hk_scratch* scratch, int step) {
  struct hk_stream* stream = &scratch->stream;
  struct hk_reply* reply = &stream->reply;
  if (step != HK_END_OF_INPUT) {
    hk_discard_records(&scratch->output);
    hk_stop_pairing(scratch, HK_CHUNK_UNPAIRED);
    stream->reply_mode = HK_REPLIES_ON;
    return true;
  }
  hk_leave_carry(&scratch->input, &reply->carry);
  if (!stream->awaiting_replies || stream->replies_due || reply->bytes || reply->carry.size)
    return scratch->output.size;

  /* The server answered exactly what was parsed, so those were requests. */
  stream->position = HK_POSITION_KNOWN;
  stream->encrypted = false;
  stream->failed_starts = 0;
  if (!stream->in_transaction) stream->unsampled_reads = 0;
  hk_stop_pairing(scratch, HK_CHUNK_SETTLED);
  return true;
}

HK_INLINE void hk_take_write(struct hk_scratch* scratch, __u32 lane) {
  hk_begin_call(scratch, HK_CHUNK_REPLIES);
  hk_take_carry(&scratch->input, &scratch->stream.reply.carry);
  if (hk_end_write(scratch, hk_parse(lane, true))) hk_send_records(scratch);
}
