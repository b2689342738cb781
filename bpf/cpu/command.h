/* Reading the command that is running: its name, one of its keys, and its label.
 *
 * The server swaps and rewrites arguments, and the tick can fall in the middle of that. An argument
 * that is taken for a key might then be a value. So arguments are read only while the command's own
 * function runs, and only if the client's other fields agree with them. */
#pragma once

#include "cpu/client.h"

/* Fills `scratch->arguments`, if the client is in a state that can be trusted. */
HK_GLOBAL int read_arguments(__u64 client) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch || !may_be_address(client)) return false;
  if (!hk_copy_from_server(scratch->client, sizeof(scratch->client), client)) return false;
  const struct hk_layout* layout = &scratch->layout;
  struct arguments* arguments = &scratch->arguments;
  arguments->argv = scratch->client[(layout->argv / 8) & (CLIENT_WORDS - 1)];
  arguments->command = read_names(arguments->argv);
  if (!arguments->command) return true; /* none of its arguments will be read */

  /* A client points to its command and to its last command. Rewriting changes only the first, and
   * under EXEC the last is EXEC. */
  find_command_fields(layout->commands);
  const __u64 fields = scratch->fit.layout.commands;
  const bool in_exec = scratch->depth > 1 && (scratch->output.record.landmarks & 1 << HK_IN_EXEC);
  if (!(in_exec ? fields : fields & (fields - 1))) return false;

  /* What passes for `argc` beside it, such as the array's capacity, is never smaller. */
  arguments->argc = MOST_ARGUMENTS;
  for (int i = 0; i < COUNT_CANDIDATES; i++) {
    const __u32 count = count_candidate(scratch, layout->argv, i);
    if ((layout->counts >> i & 1) && count && count < arguments->argc) arguments->argc = count;
  }
  return arguments->argc < MOST_ARGUMENTS;
}

/* Moves the request on by one keyword, as the parser does on the wire. */
HK_GLOBAL int follow_keyword(void) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return false;
  struct hk_request* request = &scratch->request;
  request->index = request->next_keyword;
  if (!request->index || request->index >= request->arguments) return false;
  if (!read_word(scratch->arguments.argv, request->index)) return false;
  const __u32 distance = hk_follow_grammar(request, scratch->word.part[0], scratch->string.size);
  request->next_keyword = distance ? request->index + distance : 0;
  return true;
}

/* One of the command's keys, at random, so that over many ticks each has an even part. */
HK_GLOBAL int read_key(void) {
  enum { MOST_KEYWORDS = 12 };
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return false;
  const struct arguments* arguments = &scratch->arguments;
  struct hk_request* request = &scratch->request;
  request->arguments = arguments->argc;
  request->flags = 0;
  hk_take_command(request, arguments->command & (HK_MAX_COMMANDS - 1));
  /* The other grammars add a destination, or arguments that are no keys. The work is in neither. */
  if (request->syntax.grammar == HK_GRAMMAR_COUNT || request->syntax.grammar == HK_GRAMMAR_STREAMS)
    for (int i = 0; i < MOST_KEYWORDS && follow_keyword(); i++) continue;

  const __u32 first = request->next_key;
  const __u32 last = request->last_key;
  const __u32 step = request->syntax.step;
  if (request->flags || !step || !first || first > last || last >= arguments->argc) return false;
  const __u32 index = first + (step * (bpf_get_prandom_u32() % (((last - first) / step) + 1)));
  if (!find_argument(arguments->argv, index)) return false;
  const __u64 size = at_most(scratch->string.size, HK_MAX_KEY_BYTES);
  if (!hk_copy_from_server(scratch->output.key, size, scratch->string.begin)) return false;

  struct hk_cpu_record* record = &scratch->output.record;
  record->key_length = scratch->string.size;
  record->key_command = arguments->command;
  record->flags |= HK_CPU_HAS_KEY;
  return true;
}

/* Of a script's length and of its first and last bytes. The text itself stays here. */
HK_GLOBAL int digest_script(void) {
  enum { WORDS = 64, END_BYTES = WORDS * 8 };
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return 0;
  const struct hk_address_range text = scratch->string;
  const __u64 size = at_most(text.size, END_BYTES);
  for (int i = 0; i < 2 * WORDS; i++) ((volatile __u64*)scratch->page)[i] = 0;
  hk_copy_from_server(scratch->page, size, text.begin);
  hk_copy_from_server(scratch->page + WORDS, size, text.begin + text.size - size);
  __u64 digest = text.size;
  for (int i = 0; i < 2 * WORDS; i++) {
    digest = (digest ^ scratch->page[i]) * 0x9E3779B97F4A7C15ULL;
    digest ^= digest >> 29;
  }
  *(__u32*)scratch->output.record.label = digest >> 32;
  scratch->output.record.label_size = sizeof(__u32);
  return 0;
}

/* The index of the argument after MATCH, or 0. Options come in pairs after the cursor. */
HK_INLINE __u32 find_glob(const struct tick_scratch* scratch) {
  enum { LAST_OPTION = 8 };
  for (__u32 at = 2; at <= LAST_OPTION && at + 1 < scratch->arguments.argc; at += 2) {
    if (!read_word(scratch->arguments.argv, at)) break;
    const __u64 word = scratch->word.part[0];
    const __u64 length = scratch->string.size;
    if (HK_IS("match")) return at + 1;
  }
  return 0;
}

HK_GLOBAL int read_label(__u32 label) {
  enum { SHA_BYTES = 40 };
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return 0;
  const __u32 index = label == HK_LABEL_MATCH ? find_glob(scratch) : 1;
  if (!index || index >= scratch->arguments.argc || !find_argument(scratch->arguments.argv, index))
    return 0;
  if (label == HK_LABEL_SCRIPT_TEXT) return digest_script();
  if (label == HK_LABEL_SCRIPT_SHA && scratch->string.size != SHA_BYTES) return 0;
  struct hk_cpu_record* record = &scratch->output.record;
  const __u64 size = at_most(scratch->string.size, HK_MAX_LABEL_BYTES);
  if (hk_copy_from_server(record->label, size, scratch->string.begin)) record->label_size = size;
  return 0;
}

/* Expects the client that read_arguments() took last. */
HK_INLINE void read_sender(struct tick_scratch* scratch, const struct hk_server* server) {
  const struct hk_layout* layout = &scratch->layout;
  const __u64 connection = scratch->client[(layout->connection / 8) & (CLIENT_WORDS - 1)];
  if (!layout->descriptors || !may_be_address(connection)) return;
  /* The next connection in memory has a descriptor too, and flags can equal one. Neither comes
   * first: where flags do, they are below the number of any client's socket. */
  __u64 address = connection;
  for (int i = 0; i < CONNECTION_INTS && !(layout->descriptors >> i & 1); i++) address += 4;
  const struct sock* sock = connected_socket(word_at(address));
  if (!sock) return;
  struct connection* described = &scratch->connection;
  described->is_client = false;
  __builtin_memset(__builtin_assume_aligned(described->address, 8), 0, 16);
  describe_socket(described, sock, server);
  __builtin_memcpy(__builtin_assume_aligned(scratch->output.chunk.address, 8), described->address,
                   16);
  scratch->output.record.flags |= described->is_client ? HK_CPU_FROM_CLIENT : HK_CPU_FROM_PRIMARY;
}

/* `may_read_arguments` is false outside the command's own function. */
HK_INLINE void read_command(struct tick_scratch* scratch, const struct hk_server* server,
                            __u64 global, bool may_read_arguments) {
  const struct hk_layout* layout = &scratch->layout;
  struct hk_cpu_record* record = &scratch->output.record;
  const __u64 client = word_at(global + layout->client);
  scratch->client[(layout->connection / 8) & (CLIENT_WORDS - 1)] = 0;
  const bool trusted = read_arguments(client);
  read_sender(scratch, server);
  if (!trusted || !may_read_arguments) return;

  record->flags |= HK_CPU_COMMAND_READ;
  record->command = scratch->arguments.command;
  if (layout->clock) record->began = word_at(global + layout->clock);
  if (!record->command) return;
  const __u8 label = hk_commands()->commands[record->command & (HK_MAX_COMMANDS - 1)].label;
  if (label != HK_LABEL_NONE) read_label(label);

  /* The key that a script is using now says more than those that it declared. Between its calls,
   * its client may still hold the last one's arguments, or what has since taken their place. */
  const bool is_calling = scratch->depth > 1 + (record->landmarks >> HK_IN_EXEC & 1);
  const __u64 inner = layout->inner_client && is_calling && label >= HK_LABEL_SCRIPT_TEXT
                          ? word_at(global + layout->inner_client)
                          : client;
  if (inner == client || (read_arguments(inner) && scratch->arguments.command)) read_key();
}
