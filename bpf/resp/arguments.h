/* Which arguments of a request are keys. Array requests and inline ones both come through here. */
#pragma once

#include "output.h"

#define HK_UNKNOWN_COUNT 0xFFFFFFFFU

/* A run starts at the first request that begins in a read, if that is within this many bytes. The
 * server ends a read with any value of 32 KiB or more, so searching further would find little. */
enum { HK_ENTRY_REACH = 33 << 10 };

/* Returns 0 for a name that is not on the allow-list. */
HK_INLINE __u32 hk_find_command(const struct hk_word* name) {
  const struct hk_command_table* table = hk_commands();
  const __u64 bucket = hk_command_bucket(name, table->multiplier);
  for (__u32 probe = 0; probe < HK_COMMAND_PROBES; probe++) {
    const __u32 index = table->buckets[bucket + probe] & (HK_MAX_COMMANDS - 1);
    const __u64* known = table->commands[index].name.part;
    if (known[0] == name->part[0] && known[1] == name->part[1] && known[2] == name->part[2])
      return index;
  }
  return 0;
}

HK_INLINE void hk_expect_keys(struct hk_request* request, __u32 first, __u32 last) {
  request->next_key = first;
  request->last_key = last;
}

HK_INLINE __u32 hk_thin(struct hk_scratch* scratch, __u32 weight) {
  if (scratch->thinning <= 1) return weight;
  scratch->random = hk_next_random(scratch->random);
  return hk_one_in(scratch->thinning, scratch->random) ? weight * scratch->thinning : 0;
}

/* A request takes the coin of the read in which it begins, or of the run that leads to it if no run
 * could start in that read. So it has exactly one chance, wherever it lies and however large. */
HK_INLINE void hk_begin_request(struct hk_scratch* scratch) {
  struct hk_request* request = &scratch->stream.request;
  if (!scratch->entry_passed) {
    const __u32 offset = scratch->input.size - hk_unread(&scratch->input);
    if (offset < HK_ENTRY_REACH) request->weight = scratch->read_weight;
    scratch->entry_passed = true;
  }
  request->kept_weight = hk_thin(scratch, request->weight);
  request->bytes = request->index = request->keys = request->next_keyword = 0;
  request->command = request->flags = request->syntax.flags = request->syntax.grammar = 0;
  request->reply_mode =
      scratch->stream.reply_mode == HK_REPLIES_OFF ? HK_REPLIES_OFF : HK_REPLIES_ON;
  hk_expect_keys(request, 0, 0);
}

HK_INLINE void hk_take_command(struct hk_request* request, __u32 command) {
  const struct hk_syntax* syntax = &hk_commands()->commands[command].syntax;
  request->command = command;
  request->syntax = *syntax;
  request->next_keyword = syntax->first_keyword;
  const __s32 last = (__s32)syntax->last_key;
  hk_expect_keys(request, syntax->first_key, last < 0 ? request->arguments + last : (__u32)last);
  if (syntax->flags & HK_COMMAND_SELECTS) request->flags |= HK_REQUEST_SELECTS;
  if (syntax->flags & HK_COMMAND_RESETS) request->reply_mode = HK_REPLIES_ON;
}

/* The compiler folds the literal to a number. A keyword is told by its first 8 bytes and length. */
#define HK_IS(literal) \
  (length == sizeof(literal) - 1 && word == hk_pack(literal "\0\0\0\0\0\0\0\0"))

HK_INLINE __u64 hk_pack(const char* text) {
  __u64 word = 0;
  __builtin_memcpy(&word, text, sizeof(word));
  return word;
}

HK_INLINE void hk_take_count(struct hk_request* request, __u64 word, __u32 length) {
  __u32 count = 0;
  if (length > 8) return;
  for (__u32 i = 0; i < 8 && i < length; i++, word >>= 8) {
    if (!hk_is_digit(word)) return;
    count = count * 10 + ((__u8)word - '0');
  }
  /* With too large a count the server refuses the command, and the arguments are no keys. */
  const __u64 last = request->index + (__u64)count * request->syntax.step;
  if (last < request->arguments) hk_expect_keys(request, request->index + 1, last);
}

HK_INLINE __u32 hk_take_client_name(struct hk_request* request) {
  request->flags |= HK_REQUEST_NAMES_SELF;
  hk_expect_keys(request, request->index + 1, request->index + 1);
  return 0;
}

/* Returns how many arguments on the next keyword may be, or 0 if there is none. Stepping over a
 * keyword's operands matters: a password may be "keys", and a group "streams". */
HK_INLINE __u32 hk_follow_grammar(struct hk_request* request, __u64 word, __u32 length) {
  const __u32 at = request->index;
  switch (request->syntax.grammar) {
    case HK_GRAMMAR_COUNT:
      hk_take_count(request, word, length);
      return 0;
    case HK_GRAMMAR_STREAMS:
      if (!HK_IS("streams")) return HK_IS("group") ? 3 : 1;
      hk_expect_keys(request, at + 1, at + (request->arguments - at - 1) / 2);
      return 0;
    case HK_GRAMMAR_STORE:
      if (!HK_IS("store") && !HK_IS("storedist")) return HK_IS("by") || HK_IS("get") ? 2 : 1;
      hk_expect_keys(request, at + 1, at + 1);
      return 2;
    case HK_GRAMMAR_MIGRATE:
      if (HK_IS("auth")) return 2;
      if (!HK_IS("keys")) return HK_IS("auth2") ? 3 : 1;
      hk_expect_keys(request, at + 1, HK_UNKNOWN_COUNT);
      return 0;
    case HK_GRAMMAR_STRALGO:
      if (!HK_IS("keys")) return HK_IS("strings") ? 0 : 1;
      hk_expect_keys(request, at + 1, at + 2);
      return 0;
    case HK_GRAMMAR_HELLO:
      if (HK_IS("setname")) return hk_take_client_name(request);
      return HK_IS("auth") ? 3 : 0;
    case HK_GRAMMAR_CLIENT:
      if (HK_IS("setname")) return hk_take_client_name(request);
      request->syntax.grammar = HK_GRAMMAR_CLIENT_REPLY;
      return HK_IS("reply") ? 1 : 0;
    case HK_GRAMMAR_CLIENT_REPLY:
      if (HK_IS("on")) request->reply_mode = HK_REPLIES_RESUMED;
      if (HK_IS("off")) request->reply_mode = HK_REPLIES_OFF;
      if (HK_IS("skip") && request->reply_mode == HK_REPLIES_ON)
        request->reply_mode = HK_REPLIES_SKIP_NEXT;
      return 0;
    default:
      return 0;
  }
}

HK_GLOBAL int hk_take_keyword(__u32 lane, __u64 word) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return 0;
  struct hk_request* request = &scratch->stream.request;
  const __u32 length = request->length;
  if (request->syntax.grammar == HK_GRAMMAR_CLUSTER && HK_IS("syncslots") &&
      scratch->stream.reply_mode == HK_REPLIES_ON) {
    scratch->stream.imports_slots = true;
    request->weight = scratch->read_weight = 0; /* for the rest of this read */
  }
  const __u32 distance = hk_follow_grammar(request, word, length);
  request->next_keyword = distance ? request->index + distance : 0;
  return 0;
}

HK_INLINE bool hk_at_word(const struct hk_request* request) {
  return request->index == 0 || request->index == request->next_keyword;
}

/* Takes the name or a keyword. `word` holds its first bytes; request->length says how long it is.
 */
HK_INLINE void hk_take_word(struct hk_request* request, struct hk_word word, __u32 lane) {
  hk_fold_word(&word, request->length > HK_MAX_WORD_BYTES ? 0 : request->length);
  if (request->index == 0)
    hk_take_command(request, hk_find_command(&word));
  else
    hk_take_keyword(lane, word.part[0]);
}

HK_INLINE bool hk_at_key(const struct hk_request* request) {
  return request->index == request->next_key && request->index <= request->last_key &&
         (request->kept_weight || request->flags);
}

HK_INLINE void hk_end_key(struct hk_scratch* scratch, const __u8* last_piece, __u32 size) {
  enum { MIGRATE_KEY = 3, MIGRATE_OPTIONS = 6 };
  struct hk_request* request = &scratch->stream.request;
  request->next_key += request->syntax.step;
  if (!request->length && request->syntax.grammar == HK_GRAMMAR_MIGRATE &&
      request->index == MIGRATE_KEY) {
    request->next_keyword = MIGRATE_OPTIONS;
    return;
  }
  hk_emit_key(&scratch->output, last_piece, size, request->length, true);
  request->keys++;
}

HK_INLINE void hk_end_request(struct hk_scratch* scratch) {
  struct hk_stream* stream = &scratch->stream;
  struct hk_request* request = &stream->request;
  request->phase = HK_BETWEEN_REQUESTS;
  if (request->syntax.flags & HK_COMMAND_REPLICATION) return;

  if (request->reply_mode == HK_REPLIES_RESUMED)
    stream->reply_mode = request->reply_mode = HK_REPLIES_ON;
  const bool silent = (request->syntax.flags & HK_COMMAND_UNANSWERED) ||
                      request->reply_mode != HK_REPLIES_ON ||
                      stream->reply_mode == HK_REPLIES_SKIP_NEXT;
  stream->reply_mode = request->reply_mode;
  if (!silent) stream->replies_due++;
  stream->request_ended = true;
  if (request->syntax.flags & HK_COMMAND_ELEMENTWISE) stream->wants_elements = true;
  hk_emit_command(&scratch->output, (struct hk_command_record){
                                        .flags = request->flags | (silent ? HK_REQUEST_SILENT : 0),
                                        .command = request->command,
                                        .keys = request->keys,
                                        .weight = request->kept_weight,
                                        .bytes = hk_saturate(request->bytes),
                                    });
}
