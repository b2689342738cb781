-- One agent's whole update. ARGV: agent, deadline, channel, then three lists, each after its
-- length: claims (key, spell, score), released keys, events.
--
-- `spells` holds a record for each key: every agent's claim, and whether the entry is owed to the
-- list, listed, or taken by a worker. `leases` says when each record next needs a look.
local list, spells, leases = KEYS[1], KEYS[2], KEYS[3]
local agent, deadline, channel = ARGV[1], tonumber(ARGV[2]), ARGV[3]
local LEASE, MEMORY = 10000, 86400000

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if now > deadline then return redis.error_reply('LATE the update is out of date') end
for index, wanted in ipairs({'zset', 'hash', 'zset'}) do
  local found = redis.call('TYPE', KEYS[index]).ok
  if found ~= 'none' and found ~= wanted then
    return redis.error_reply('WRONGTYPE ' .. KEYS[index] .. ' holds a ' .. found)
  end
end

local run = redis.call('INFO', 'server'):match('run_id:(%x+)')
local statistics = redis.call('INFO', 'commandstats')
local pops = 0
for calls in statistics:gmatch('cmdstat_b?zm?pop%a*:calls=(%d+)') do pops = pops + calls end
local workers_block = statistics:find('cmdstat_bz', 1, true)

local function load(key)
  local packed = redis.call('HGET', spells, key)
  local record = packed and cmsgpack.unpack(packed) or {claims = {}}
  if record.run ~= run then record.run, record.state = run, 'owed' end
  if record.state == 'listed' then
    if redis.call('ZSCORE', list, key) then
      record.pops = pops
    else
      -- An expired list leaves no trace. Only if nobody has popped since is the entry still owed.
      record.state = now >= record.seen + LEASE and record.pops == pops and 'owed' or 'taken'
    end
  end
  return record
end

-- The highest score among the live claims, and when the first of them lapses.
local function standing(record)
  local score, lapse
  for holder, claim in pairs(record.claims) do
    if claim.lapse > now then
      score = math.max(score or claim.score, claim.score)
      lapse = math.min(lapse or claim.lapse, claim.lapse)
    elseif claim.lapse + MEMORY <= now then
      record.claims[holder] = nil
    end
  end
  return score, lapse
end

local function settle(key, record)
  local score, lapse = standing(record)
  if not score then
    if redis.call('ZREM', list, key) == 1 then record.state = 'owed' end
  elseif record.state ~= 'taken' then
    -- A worker that is already waiting takes a new entry without another call being counted.
    if record.state == 'owed' then record.pops = workers_block and -1 or pops end
    record.state, record.seen = 'listed', now
    redis.call('ZADD', list, score, key)
  end
  if next(record.claims) then
    redis.call('HSET', spells, key, cmsgpack.pack(record))
    redis.call('ZADD', leases, lapse or now + MEMORY, key)
  else
    redis.call('HDEL', spells, key)
    redis.call('ZREM', leases, key)
  end
end

local position = 3
local function argument()
  position = position + 1
  return ARGV[position]
end

for _ = 1, tonumber(argument()) do
  local key = argument()
  local spell = argument()
  local record = load(key)
  local earlier = record.claims[agent]
  record.claims[agent] = nil
  if not (earlier and earlier.spell == spell) and not standing(record) then record.state = 'owed' end
  record.claims[agent] = {spell = spell, score = tonumber(argument()), lapse = now + LEASE}
  settle(key, record)
end
for _ = 1, tonumber(argument()) do
  local key = argument()
  local record = load(key)
  record.claims[agent] = nil
  settle(key, record)
end
for _, key in ipairs(redis.call('ZRANGEBYSCORE', leases, '-inf', now, 'LIMIT', 0, 2000)) do
  settle(key, load(key))
end

-- When the last agent dies, nobody is left to sweep.
redis.call('PEXPIRE', list, LEASE)
redis.call('PEXPIRE', spells, MEMORY)
redis.call('PEXPIRE', leases, MEMORY)

for _ = 1, tonumber(argument()) do redis.call('PUBLISH', channel, argument()) end
return 1
