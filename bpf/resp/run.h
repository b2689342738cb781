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

/* Whether the next read must be parsed even if it is not sampled. */
HK_INLINE bool hk_needs_next_read(const struct hk_stream* stream) {
  if (stream->position == HK_POSITION_LOST) return false;
  return hk_inside_sampled_request(stream) ||
         ((stream->awaiting_replies || stream->in_transaction) &&
          stream->unsampled_reads < HK_UNSAMPLED_READS_TOLERATED);
}

/* With replies off, or in an import, there should be no reply. One shows that the server did not
 * take that mode. */
HK_INLINE bool hk_needs_next_write(const struct hk_stream* stream) {
  return stream->awaiting_replies || stream->reply_mode == HK_REPLIES_OFF || stream->imports_slots;
}

HK_INLINE void hk_stop_pairing(struct hk_scratch* scratch, __u16 outcome) {
  struct hk_stream* stream = &scratch->stream;
  scratch->output.chunk.flags |= outcome;
  stream->replies_due = stream->lines_on_trial = 0;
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
  stream->replies_due = stream->unsampled_reads = stream->lines_on_trial = 0;
  stream->awaiting_replies = stream->wants_elements = false;
  stream->in_transaction = stream->request_ended = false;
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
    hk_fail_to_start(scratch, true);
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
  const int entry = opens ? 0 : hk_search_read(lane);
  if (entry < 0) return false;
  if (!opens && !hk_look_at(input, entry, lane)) return false;
  const bool at_array = input->window[0] == '*';
  if (at_array && !hk_speaks_inline(stream)) stream->answered_lines = 0;
  stream->entered_on_trial = !at_array && !hk_speaks_inline(stream);
  stream->position = HK_POSITION_LIKELY;
  scratch->output.chunk.flags |= HK_CHUNK_AFTER_GAP;
  stream->needs_exact_replies = entry != 0;
  if (entry == 0) return true;

  /* The bytes before the entry end a request of an earlier read, whose reply comes first. */
  if (stream->reply_mode != HK_REPLIES_OFF) {
    hk_emit_command(&scratch->output, (struct hk_command_record){0});
    stream->replies_due++;
  }
  return true;
}

HK_INLINE void hk_abandon_read(struct hk_scratch* scratch, int step) {
  struct hk_stream* stream = &scratch->stream;
  if (step == HK_MALFORMED && stream->position != HK_POSITION_KNOWN) {
    /* Plain text is no loss, but what passed for requests may have hidden real ones. */
    scratch->losses.unparsed_bytes = scratch->losses.unparsed_commands = 0;
    hk_fail_to_start(scratch, !stream->entered_on_trial);
    hk_discard_records(&scratch->output);
    scratch->output.chunk.flags |= HK_CHUNK_MALFORMED;
    if (!hk_speaks_inline(stream)) stream->answered_lines = 0;
  } else {
    const __u64 partial = stream->request.phase == HK_BETWEEN_REQUESTS ? 0 : stream->request.bytes;
    hk_count_unparsed(scratch, partial + hk_unread(&scratch->input), stream->request.weight);
    stream->failed_starts = HK_FAILED_STARTS_TOLERATED; /* the rest of that request is lost too */
    scratch->output.chunk.flags |= HK_CHUNK_UNPAIRED | HK_CHUNK_POSITION_KNOWN;
  }
  hk_lose_position(stream);
}

/* `weight` is the sampling period if this read was chosen, and 0 if a run only needs it. */
HK_INLINE void hk_take_read(struct hk_scratch* scratch, __u32 lane, __u32 weight,
                            bool at_first_byte) {
  struct hk_stream* stream = &scratch->stream;
  hk_begin_call(scratch, 0);
  if (stream->imports_slots) {
    hk_lose_position(stream);
    return;
  }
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
    if (!stream->needs_exact_replies && stream->request.phase == HK_BETWEEN_REQUESTS)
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
  if (stream->lines_on_trial && !hk_speaks_inline(stream))
    stream->answered_lines += stream->lines_on_trial;
  if (stream->request_ended && (!stream->entered_on_trial || hk_speaks_inline(stream)))
    stream->position = HK_POSITION_KNOWN;
  stream->encrypted = false;
  stream->failed_starts = 0;
  if (!stream->in_transaction) stream->unsampled_reads = 0;
  hk_stop_pairing(scratch, HK_CHUNK_SETTLED);
  return true;
}

/* Any ordinary reply ends an import, so no client can pass for a node for longer than one read. */
HK_GLOBAL int hk_take_import_write(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return false;
  struct hk_stream* stream = &scratch->stream;
  stream->imports_slots =
      !stream->reply.bytes && hk_refill(lane) && hk_looks_like_slot_import(&scratch->input);
  if (!stream->imports_slots) return false;
  /* Unless it was followed this far, what waits is imported keys. */
  if (stream->position == HK_POSITION_LIKELY) scratch->output.chunk.flags |= HK_CHUNK_MALFORMED;
  scratch->output.chunk.flags |= HK_CHUNK_UNPAIRED;
  hk_lose_position(stream);
  hk_flush(lane);
  return true;
}

HK_INLINE void hk_take_write(struct hk_scratch* scratch, __u32 lane) {
  hk_begin_call(scratch, HK_CHUNK_REPLIES);
  hk_take_carry(&scratch->input, &scratch->stream.reply.carry);
  const bool may_import =
      scratch->stream.position != HK_POSITION_KNOWN || scratch->stream.imports_slots;
  if (may_import && hk_take_import_write(lane)) return;
  if (hk_end_write(scratch, hk_parse(lane, true))) hk_send_records(scratch);
}
