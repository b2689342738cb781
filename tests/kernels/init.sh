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

redis-server --bind 127.0.0.1 ::1 --unixsocket /tmp/redis.sock --save '' --dir /tmp \
  --loglevel warning &
redis=$!
until redis-cli ping >/dev/null 2>&1; do sleep 0.1; done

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

# Usage: observe NAME TRAFFIC [OPTION...]
observe() {
  local name="$1" traffic="$2" agent
  shift 2
  redis-cli config resetstat >/dev/null
  : >"$name.log"
  hotkeyd --pid "$redis" --duration 240s --json "$@" >"$name.json" 2>"$name.log" &
  agent=$!
  while kill -0 "$agent" 2>/dev/null && ! grep -q watching "$name.log"; do sleep 0.1; done
  if grep -q watching "$name.log"; then
    "$traffic" >/dev/null
    kill "$agent"
  fi
  wait "$agent"
  echo $? >"$name.status"
  redis-cli info commandstats >"$name.commandstats"
}

observe auto mixed_traffic --exact --log-level debug
observe syscall mixed_traffic --exact --hook syscall --log-level debug
observe socket mixed_traffic --exact --hook socket
observe sampled steady_traffic --sample-every 4 --log-level debug

stty -F /dev/ttyS1 raw 115200
tar -cz . >/dev/ttyS1
poweroff -f
