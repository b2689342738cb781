// Ordinary application traffic from ioredis. Usage: node ioredis_client.js PORT ROUNDS
"use strict";

const Redis = require("ioredis");

async function main(port, rounds) {
  // Redis 7.0 lacks CLIENT SETINFO, and leaves what it does not know out of its statistics.
  const options = { enableAutoPipelining: true, disableClientInfo: true };
  const redis = new Redis({ host: "127.0.0.1", port, ...options });
  redis.defineCommand("first", { numberOfKeys: 1, lua: "return ARGV[1]" });
  const round = () => [
    redis.set("text", "value"),
    redis.mget("text", "absent"),
    redis.hset("hash", { field: Buffer.alloc(3000, 0xff) }),
    redis.multi().incr("counter").expire("counter", 60).exec(),
    redis.first("scripted", "argument"),
  ];
  await Promise.all(Array.from({ length: rounds }, round).flat());
  redis.disconnect();
}

main(Number(process.argv[2]), Number(process.argv[3]));
