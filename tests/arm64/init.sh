#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It runs the capture and CPU tests and prints the verdict on the console.

/bin/busybox mkdir -p /proc /sys /dev /tmp
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
ip link set lo up
echo "127.0.0.1 localhost" >/etc/hosts
uname -srm

# With CI set a skip fails, so only what selection.py lists goes untested.
export CI=true HOTKEYD_PATIENCE_FACTOR=10 PYTHONPATH=/project/tests
cd /project &&
  xargs -0 python3 -m pytest tests/capture tests/arm64 --verbose --color=no --durations=5 <arguments
echo "pytest exited with $?"
poweroff -f
