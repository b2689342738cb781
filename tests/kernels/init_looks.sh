#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the guest that runs many_looks, with the hook and count in /traffic/plan.

/bin/busybox mkdir -p /proc /sys /dev /tmp /results
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ip link set lo up
cd /results || exit
# Attaching soon after detaching waits for a grace period, which would take most of the time.
echo 1 >/sys/kernel/rcu_expedited

redis-server --bind 127.0.0.1 --unixsocket /tmp/redis.sock --save '' --dir /tmp --loglevel warning &
redis=$!
until redis-cli ping >/dev/null 2>&1; do sleep 0.1; done

read -r hook looks </traffic/plan
many_looks "$hook" "$looks" "$redis" 6379 /tmp/redis.sock >looks.out 2>looks.log
echo $? >looks.status
cat /proc/sys/kernel/tainted >tainted

stty -F /dev/ttyS1 raw 115200
tar -cz . >/dev/ttyS1
poweroff -f
