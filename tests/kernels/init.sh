#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It runs hotkeyd several times beside one Redis, and sends what each
# run wrote to the second serial port. The host judges the results.

/bin/busybox mkdir -p /proc /sys /dev /tmp /results
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ip link set lo up
cd /results || exit
uname -r >release

start_redis() {
  redis-server --bind 127.0.0.1 ::1 --unixsocket /tmp/redis.sock --save '' --dir /tmp \
    --tls-port 6380 --tls-cert-file /traffic/tls.pem --tls-key-file /traffic/tls.pem \
    --tls-auth-clients no --loglevel warning &
  redis=$!
  until redis-cli ping >/dev/null 2>&1; do sleep 0.1; done
}

mixed_traffic() {
  redis-cli --pipe </traffic/pipelined
  redis-cli --pipe </traffic/large
  redis-cli --pipe </traffic/inline
  redis-cli --pipe </traffic/mget
  redis-cli -r 30 -s /tmp/redis.sock get unix
  redis-cli -r 40 -h ::1 get ipv6
}

# Many short exchanges, so that a sampler has many choices to make.
steady_traffic() {
  redis-benchmark -q -c 4 -P 4 -n 24000 get sampled
}

tls_traffic() {
  redis-cli -p 6380 --tls --insecure -r 60 get secured
  redis-cli -p 6380 --tls --insecure -x set large </traffic/large
  redis-cli -r 10 get plain
}

# One client keeps the server busy with a list, and another sends far more commands.
costly_traffic() {
  redis-cli -r -1 -h ::1 lpos queue absent &
  local searcher=$!
  for _ in 1 2 3 4 5; do
    redis-cli --pipe </traffic/cheap
    sleep 1
  done
  kill "$searcher"
}

# Usage: start_agent NAME [OPTION...]
start_agent() {
  name="$1"
  shift
  : >"$name.log"
  hotkeyd "$@" >"$name.out" 2>"$name.log" &
  agent=$!
}

await_log() {
  until grep -qi "$1" "$name.log"; do
    kill -0 "$agent" 2>/dev/null || return
    sleep 0.1
  done
}

record_status() {
  wait "$agent"
  echo $? >"$name.status"
}

# Usage: observe NAME TRAFFIC [OPTION...]
observe() {
  local run="$1" traffic="$2"
  shift 2
  redis-cli config resetstat >/dev/null
  start_agent "$run" --pid "$redis" --duration 240s --json "$@"
  if await_log watching; then
    "$traffic" >/dev/null
    kill "$agent"
  fi
  record_status
  redis-cli info commandstats >"$name.commandstats"
}

# With no options at all, and before there is a server.
report() { wget -qO- http://127.0.0.1:9379/api/v1/report 2>/dev/null; }
start_agent plain
until report >before.json || ! kill -0 "$agent"; do sleep 0.1; done
start_redis
if await_log 'watching.*6379'; then
  for _ in $(seq 50); do
    redis-cli -r 20 get late >/dev/null
    report >after.json
    grep -q '"late"' after.json && break
    sleep 0.1
  done
  kill "$agent"
fi
record_status

start_agent check check
record_status

observe auto mixed_traffic --exact --log-level debug
observe syscall mixed_traffic --exact --hook syscall --log-level debug
observe socket mixed_traffic --exact --hook socket
observe sampled steady_traffic --sample-every 4 --log-level debug
observe tls tls_traffic --tls --exact --log-level debug
redis-cli --pipe </traffic/queue >/dev/null
observe costly costly_traffic --exact --log-level debug

stty -F /dev/ttyS1 raw 115200
tar -cz . >/dev/ttyS1
poweroff -f
