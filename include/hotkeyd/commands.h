/* The allow-list: every command whose name or keys may leave the kernel. It covers Redis 6.2 to
 * 8.8, Valkey 9.1 and their bundled modules. Anything else counts as "other". */
#pragma once

#include "hotkeyd/command_table.h"

enum hk_trait {
  HK_READS = 0,
  HK_WRITES = 1 << 0, /* or may, as a script does */
  HK_BLOCKS = 1 << 1, /* its reply may wait for other clients */
};

struct hk_command_group {
  struct hk_syntax syntax;
  __u8 traits;
  __u8 absent; /* the reply that shows the key to be absent; HK_REPLY_VALUE if none does */
  const char* names;
  __u8 label;
};

/* clang-format off */
#define HK_KEYS(first, last, step) {first, last, step, HK_GRAMMAR_NONE, 0, 0}
#define HK_ONE_KEY HK_KEYS(1, 1, 1)
#define HK_ALL_KEYS HK_KEYS(1, HK_LAST_ARGUMENT, 1)
#define HK_KEYWORDS(grammar, from) {0, 0, 1, grammar, from, 0}
#define HK_KEY_THEN(grammar, from) {1, 1, 1, grammar, from, 0}
#define HK_NO_KEY(flags) {0, 0, 1, HK_GRAMMAR_NONE, 0, flags}

static const struct hk_command_group hk_command_groups[] = {
  /* Lookups, whose reply tells a hit from a miss. */
  {HK_ONE_KEY, HK_READS, HK_REPLY_NULL, "get digest dump json.get"},
  {HK_ONE_KEY, HK_WRITES, HK_REPLY_NULL, "getdel getex getset"},
  {HK_ONE_KEY, HK_READS, HK_REPLY_EMPTY, "hgetall hkeys hvals smembers"},
  {HK_ONE_KEY, HK_READS, HK_REPLY_ZERO, "hlen llen scard zcard"},
  {HK_ALL_KEYS, HK_READS, HK_REPLY_ZERO, "exists"},
  {HK_ONE_KEY, HK_READS, HK_REPLY_MINUS_TWO, "expiretime pexpiretime pttl ttl"},
  {HK_ONE_KEY, HK_READS, HK_REPLY_NONE, "type"},
  {{1, HK_LAST_ARGUMENT, 1, 0, 0, HK_COMMAND_ELEMENTWISE}, HK_READS, HK_REPLY_NULL, "mget"},
  {{1, HK_LAST_BUT_ONE, 1, 0, 0, HK_COMMAND_ELEMENTWISE}, HK_READS, HK_REPLY_NULL, "json.mget"},

  /* One key, in argument 1. */
  {HK_ONE_KEY, HK_READS, 0,
   "arcount arget argetrange argrep arinfo arlastitems arlen armget arnext arop arscan bitcount "
   "bitfield_ro bitpos geodist geohash geopos georadius_ro georadiusbymember_ro geosearch getbit "
   "getrange hexists hexpiretime hget hmget hpexpiretime hpttl hrandfield hscan hstrlen httl "
   "lindex lpos lrange sismember smismember sort_ro srandmember sscan strlen substr vcard vdim "
   "vemb vgetattr vinfo vismember vlinks vrandmember vrange vsim xlen xpending xrange xrevrange "
   "zcount zlexcount zmscore zrandmember zrange zrangebylex zrangebyscore zrank zrevrange "
   "zrevrangebylex zrevrangebyscore zrevrank zscan zscore "
   "bf.card bf.debug bf.exists bf.info bf.mexists bf.scandump cf.count cf.debug cf.exists cf.info "
   "cf.mexists cf.scandump cms.info cms.query ft.sugget ft.suglen json.arrindex json.arrlen "
   "json.objkeys json.objlen json.resp json.strlen json.type tdigest.byrank tdigest.byrevrank "
   "tdigest.cdf tdigest.info tdigest.max tdigest.min tdigest.quantile tdigest.rank tdigest.revrank "
   "tdigest.trimmed_mean topk.count topk.info topk.list topk.query ts.get ts.info ts.range "
   "ts.revrange"},
  {HK_ONE_KEY, HK_WRITES, 0,
   "append ardel ardelrange arinsert armset arring arseek arset bitfield decr decrby delex delifeq "
   "expire expireat geoadd hdel hexpire hexpireat hgetdel hgetex hincrby hincrbyfloat hmset "
   "hpersist hpexpire hpexpireat hset hsetex hsetnx incr incrby incrbyfloat increx linsert lpop "
   "lpush lpushx lrem lset ltrim move persist pexpire pexpireat pfadd psetex restore "
   "restore-asking rpop rpush rpushx sadd set setbit setex setnx setrange spop srem vadd vrem "
   "vsetattr xack xackdel xadd xautoclaim xcfgset xclaim xdel xdelex xidmprecord xnack xsetid "
   "xtrim zadd zincrby zpopmax zpopmin zrem zremrangebylex zremrangebyrank zremrangebyscore "
   "bf.add bf.insert bf.load bf.loadchunk bf.madd bf.reserve cf.add cf.addnx cf.compact cf.del "
   "cf.insert cf.insertnx cf.loadchunk cf.reserve cms.incrby cms.initbydim cms.initbyprob "
   "ft.sugadd ft.sugdel json.arrappend json.arrinsert json.arrpop json.arrtrim json.clear json.del "
   "json.forget json.merge json.numincrby json.nummultby json.numpowby json.set json.strappend "
   "json.toggle tdigest.add tdigest.create tdigest.reset topk.add topk.incrby topk.reserve ts.add "
   "ts.alter ts.create ts.decrby ts.del ts.incrby"},

  /* Keys at fixed places. */
  {HK_KEYS(1, 2, 1), HK_READS, 0, "lcs"},
  {HK_KEYS(1, 2, 1), HK_WRITES, 0,
   "copy geosearchstore lmove rename renamenx rpoplpush smove zrangestore ts.createrule "
   "ts.deleterule"},
  {HK_KEYS(1, 2, 1), HK_WRITES | HK_BLOCKS, 0, "blmove brpoplpush"},
  {HK_ALL_KEYS, HK_READS, 0, "pfcount sdiff sinter sunion touch watch"},
  {HK_ALL_KEYS, HK_WRITES, 0, "del pfmerge sdiffstore sinterstore sunionstore unlink"},
  {HK_KEYS(1, HK_LAST_BUT_ONE, 1), HK_WRITES | HK_BLOCKS, 0, "blpop brpop bzpopmax bzpopmin"},
  {HK_KEYS(1, HK_LAST_ARGUMENT, 2), HK_WRITES, 0, "mset msetnx"},
  {HK_KEYS(1, HK_LAST_ARGUMENT, 3), HK_WRITES, 0, "json.mset ts.madd"},
  {HK_KEYS(2, HK_LAST_ARGUMENT, 1), HK_WRITES, 0, "bitop"},
  /* Their subcommands without a key take no argument at all. */
  {HK_KEYS(2, 2, 1), HK_READS, 0, "memory object xinfo json.debug"},
  {HK_KEYS(2, 2, 1), HK_WRITES, 0, "pfdebug xgroup"},

  /* Keys after a count. */
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 1), HK_READS, 0, "sintercard zdiff zinter zintercard zunion"},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 1), HK_WRITES, 0, "lmpop zmpop"},
  {{0, 0, 2, HK_GRAMMAR_COUNT, 1, 0}, HK_WRITES, 0, "msetex"},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_WRITES, 0, "eval", HK_LABEL_SCRIPT_TEXT},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_READS, 0, "eval_ro", HK_LABEL_SCRIPT_TEXT},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_WRITES, 0, "evalsha", HK_LABEL_SCRIPT_SHA},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_READS, 0, "evalsha_ro", HK_LABEL_SCRIPT_SHA},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_WRITES, 0, "fcall", HK_LABEL_FUNCTION},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_READS, 0, "fcall_ro", HK_LABEL_FUNCTION},
  {HK_KEYWORDS(HK_GRAMMAR_COUNT, 2), HK_WRITES | HK_BLOCKS, 0, "blmpop bzmpop"},
  {HK_KEY_THEN(HK_GRAMMAR_COUNT, 2), HK_WRITES, 0,
   "zdiffstore zinterstore zunionstore cms.merge tdigest.merge"},

  /* Keys after a keyword. */
  {HK_KEYWORDS(HK_GRAMMAR_STREAMS, 1), HK_READS | HK_BLOCKS, 0, "xread"},
  {HK_KEYWORDS(HK_GRAMMAR_STREAMS, 1), HK_WRITES | HK_BLOCKS, 0, "xreadgroup"},
  {HK_KEY_THEN(HK_GRAMMAR_STORE, 2), HK_WRITES, 0, "sort"},
  {HK_KEY_THEN(HK_GRAMMAR_STORE, 5), HK_WRITES, 0, "georadiusbymember"},
  {HK_KEY_THEN(HK_GRAMMAR_STORE, 6), HK_WRITES, 0, "georadius"},
  {{3, 3, 1, HK_GRAMMAR_MIGRATE, 0, 0}, HK_WRITES, 0, "migrate"},
  {HK_KEYWORDS(HK_GRAMMAR_STRALGO, 2), HK_READS, 0, "stralgo"},

  /* Commands that change the connection. */
  {HK_KEYWORDS(HK_GRAMMAR_CLIENT, 1), HK_READS, 0, "client"},
  {HK_KEYWORDS(HK_GRAMMAR_HELLO, 2), HK_READS, 0, "hello"},
  {HK_KEYWORDS(HK_GRAMMAR_CLUSTER, 1), HK_READS, 0, "cluster"},
  {{1, 1, 1, 0, 0, HK_COMMAND_SELECTS}, HK_READS, 0, "select"},
  {HK_NO_KEY(HK_COMMAND_RESETS), HK_READS, 0, "reset"},
  {HK_NO_KEY(HK_COMMAND_ELEMENTWISE), HK_READS, 0, "exec"},
  {HK_NO_KEY(HK_COMMAND_UNANSWERED), HK_READS, 0,
   "psubscribe punsubscribe ssubscribe subscribe sunsubscribe unsubscribe"},
  {HK_NO_KEY(HK_COMMAND_REPLICATION), HK_READS, 0, "psync replconf sync"},

  /* No keys. Channels, cursors and index names are not keys. */
  {HK_NO_KEY(0), HK_READS, 0, "keys", HK_LABEL_GLOB},
  {HK_NO_KEY(0), HK_READS, 0, "scan", HK_LABEL_MATCH},
  {HK_NO_KEY(0), HK_BLOCKS, 0, "wait waitaof"},
  {HK_NO_KEY(0), HK_READS, 0,
   "acl asking auth bgrewriteaof bgsave clusterscan command commandlog config dbsize debug "
   "discard echo failover flushall flushdb function host: hotkeys info lastsave latency "
   "lolwut module monitor multi pfselftest ping post publish pubsub quit randomkey readonly "
   "readwrite replicaof role save script shutdown slaveof slowlog spublish swapdb time "
   "trimslots unwatch "
   "ft._list ft.aggregate ft.aliasadd ft.aliasdel ft.aliasupdate ft.alter ft.config ft.create "
   "ft.cursor ft.dictadd ft.dictdel ft.dictdump ft.dropindex ft.explain ft.explaincli ft.hybrid "
   "ft.info ft.profile ft.search ft.spellcheck ft.syndump ft.synupdate ft.tagvals ts.mget "
   "ts.mrange ts.mrevrange ts.queryindex"},
};
/* clang-format on */
