/* Reading a client of the server: its arguments, its command and its socket. Nothing here trusts
 * the memory that it reads, which may be anything while the layout is being searched for. */
#pragma once

#include "cpu/scratch.h"
#include "runs/sockets.h"

enum { MOST_ARGUMENTS = 1 << 24, COUNT_CANDIDATES = 4 };

/* The length of an sds string, whose header lies before its text and ends with its type. */
HK_INLINE __s64 sds_length(__u64 text) {
  __u8 header[9] = {0};
  if (!hk_copy_from_server(header, sizeof(header), text - sizeof(header))) return -1;
  switch (header[8] & 7) {
    case 0:
      return header[8] >> 3;
    case 1:
      return header[6];
    case 2:
      return header[4] | header[5] << 8;
    case 3:
      return header[0] | header[1] << 8 | header[2] << 16 | (__u32)header[3] << 24;
    default:
      return -1;
  }
}

/* Finds the text of one argument, for `scratch->string`. An object begins with its type and its
 * encoding. A pointer to the text follows, or in Valkey 9.1 the text itself with its header. */
HK_GLOBAL int find_argument(__u64 argv, __u32 index) {
  enum { RAW = 0x00, EMBEDDED = 0x80, LARGEST_EMBEDDED = 256, TEXT_WITHOUT_POINTER = 11 };
  struct tick_scratch* scratch = tick_scratch();
  const __u64 address = word_at(argv + (8ULL * index));
  __u64 object[2] = {0, 0};
  if (!scratch || !may_be_address(address) || !hk_copy_from_server(object, sizeof(object), address))
    return false;
  const __u8 type = object[0];
  __u64 text = object[1];
  if (type == EMBEDDED && text - address >= LARGEST_EMBEDDED) text = address + TEXT_WITHOUT_POINTER;
  if ((type != RAW && type != EMBEDDED) || !may_be_address(text)) return false;
  const __s64 length = sds_length(text);
  scratch->string = (struct hk_address_range){text, length};
  return length >= 0;
}

/* Also folds the argument into `scratch->word`, which stays empty if it is too long for one. */
HK_GLOBAL int read_word(__u64 argv, __u32 index) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return false;
  scratch->word = (struct hk_word){0};
  if (!find_argument(argv, index)) return false;
  if (scratch->string.size > HK_MAX_WORD_BYTES) return true;
  const __u64 size = at_most(scratch->string.size, HK_MAX_WORD_BYTES);
  if (!hk_copy_from_server(&scratch->word, size, scratch->string.begin)) return false;
  hk_fold_word(&scratch->word, size);
  return true;
}

/* Reads the first two arguments, and returns the command that the first names, or 0. */
HK_GLOBAL int read_names(__u64 argv) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch || !may_be_address(argv) || !read_word(argv, 0)) return 0;
  scratch->names[0] = scratch->word;
  const __u32 command = hk_find_command(&scratch->word);
  if (!command) return 0;
  read_word(argv, 1);
  scratch->names[1] = scratch->word;
  return (int)command;
}

HK_INLINE bool are_equal(const struct hk_word* a, const struct hk_word* b) {
  return !((a->part[0] ^ b->part[0]) | (a->part[1] ^ b->part[1]) | (a->part[2] ^ b->part[2]));
}

/* Whether this points to the entry in the server's command table for the names that were read. An
 * entry begins with a pointer to its name, which for a subcommand is argument 1. */
HK_GLOBAL int is_entry_for_names(__u64 pointer) {
  const struct tick_scratch* scratch = tick_scratch();
  const __u64 text = may_be_address(pointer) ? word_at(pointer) : 0;
  if (!scratch || !may_be_address(text)) return false;
  struct hk_word name = {0};
  const long size = bpf_probe_read_user_str(&name, sizeof(name), (const void*)text);
  if (size <= 1) return false;
  hk_fold_word(&name, size - 1);
  return are_equal(&name, &scratch->names[0]) || are_equal(&name, &scratch->names[1]);
}

/* Those of the client's words in `among` that point to its command. */
HK_GLOBAL int find_command_fields(__u64 among) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return 0;
  scratch->fit.layout.commands = 0;
  for (int i = 0; i < CLIENT_WORDS; i++)
    if ((among >> i & 1) && is_entry_for_names(scratch->client[i]))
      scratch->fit.layout.commands |= 1ULL << i;
  return 0;
}

/* One of the two ints before `argv`, or of the two after it. */
HK_INLINE __u32 count_candidate(const struct tick_scratch* scratch, __u32 argv_offset, int which) {
  const __u32 word = (argv_offset / 8) + (which < 2 ? -1 : 1);
  return scratch->client[word & (CLIENT_WORDS - 1)] >> (which % 2 * 32);
}

/* The connected stream socket that has this descriptor, if any. */
HK_INLINE const struct sock* connected_socket(__u32 descriptor) {
  const struct task_struct* task = (const struct task_struct*)bpf_get_current_task();
  if (descriptor <= 2 || descriptor >= BPF_CORE_READ(task, files, fdt, max_fds)) return 0;
  const struct sock* sock = socket_of_descriptor(descriptor).sock;
  return sock && BPF_CORE_READ(sock, __sk_common.skc_state) != TCP_LISTEN ? sock : 0;
}
