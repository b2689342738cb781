#!/bin/bash
# Runs inside the guest that boot.py starts, and does what an operator would. It installs and
# removes packages, so it is not for a real host.
set -euo pipefail
[[ $0 == /proof/lifecycle.sh ]] || { echo "run this with ./dev service" >&2 && exit 2; }
export DEBIAN_FRONTEND=noninteractive
readonly CONFIG=/etc/hotkeyd/hotkeyd.conf DROP_INS=/etc/systemd/system/hotkeyd.service.d

# Usage: expect WHAT COMMAND...
expect() {
  if "${@:2}" >/tmp/last 2>&1; then
    echo "ok: $1"
  else
    echo "FAILED: $1"
    cat /tmp/last
    systemctl status --no-pager --lines 0 hotkeyd || true
    journalctl --no-pager --lines 40 --unit hotkeyd --unit redis-server
    exit 1
  fi
}

soon() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 1
  done
}

fails() { ! "$@"; }
property() { systemctl show --value --property "$1" "${2:-hotkeyd}"; }
is() { [[ $(property "$1") == "$2" ]]; }
logged() { journalctl --unit hotkeyd --grep "$1"; }
scraped() { curl --silent http://127.0.0.1:9400/metrics | grep "$1"; }
is_hot() { scraped "^redis_hotkey_hot{.*key=\"$1\".* 1$"; }
remembered() { hotkeyd history | grep "$1"; }
runs_anew() { is SubState running && fails is MainPID "$1"; }
install_deb() { apt-get install --yes --no-install-recommends "$1"; }

# Usage: expect_hot WHAT KEY [OPTION...]
expect_hot() {
  redis-cli "${@:3}" -r -1 -i 0.005 get "$2" >/dev/null &
  expect "$1" soon is_hot "$2"
  kill $!
}

installation() {
  expect "the deb installs" install_deb /proof/first.deb
  expect "the service is running" is SubState running
  expect "it will start at boot" is UnitFileState enabled
  # An emulated CPU is slow: less traffic has to be hot, and the agent needs more of it.
  printf '%s\n' 'listen = 0.0.0.0:9400' 'hot-rate = 5' 'hot-rate-alone = 10' 'max-cpu = 1' \
    'exact = true' >>$CONFIG
  expect "it restarts with a new address" systemctl restart hotkeyd
  expect "it runs as hotkeyd" test "$(stat -c %U "/proc/$(property MainPID)")" = hotkeyd
  expect "its state is private" test "$(stat -c %U:%a /var/lib/hotkeyd)" = hotkeyd:700
}

discovery() {
  local redis
  redis=$(property MainPID redis-server)
  expect "Redis runs as redis" test "$(stat -c %U "/proc/$redis")" = redis
  expect_hot "the hot key of another user's Redis is reported" product:1
  expect "its spell is in the history" soon remembered product:1
  expect "the status line counts the server" grep 'Servers: 1' <<<"$(property StatusText)"
  echo "MiB charged to the service: $(($(property MemoryCurrent) >> 20)); MiB in eBPF maps:" \
    "$(awk '/^map_type/ {map = 1} FNR == 1 {map = 0} map && /^memlock/ {sum += $2}
            END {print int(sum / 2^20)}' "/proc/$(property MainPID)"/fdinfo/*)"

  ip netns add blue
  ip -netns blue link set lo up
  ip netns exec blue setpriv --reuid nobody redis-server --save '' --dir /tmp >/dev/null &
  expect "a later server is named after its network namespace" \
    soon scraped '^hotkeyd_server_up{server="6379@blue"} 1'
  kill $!
}

crashes() {
  local pid
  pid=$(property MainPID)
  expect "the watchdog is fed" soon fails is WatchdogTimestampMonotonic \
    "$(property WatchdogTimestampMonotonic)"
  kill -KILL "$pid"
  expect "it is restarted after a crash" soon runs_anew "$pid"
}

# Usage: expect_one_failure WHAT STATUS LOGGED
expect_one_failure() {
  systemctl stop hotkeyd
  expect "$1 fails the start" fails systemctl start hotkeyd
  expect "  with status $2" is ExecMainStatus "$2"
  expect "  and its cause" soon logged "$3"
  # A unit that is about to be restarted is "activating".
  expect "  and no restart" is ActiveState failed
  systemctl reset-failed hotkeyd
}

mistakes() {
  echo 'hot-rat = 5' >>$CONFIG
  expect_one_failure "a mistyped option" 2 hot-rat
  sed -i 's/^hot-rat = 5/tls = true/' $CONFIG
  expect_one_failure "TLS without the drop-in" 1 CAP_SYS_ADMIN
}

tls() {
  local redis pem=/etc/redis/tls.pem
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=guest \
    -keyout $pem -out $pem 2>/dev/null
  chown redis $pem
  printf '%s\n' 'tls-port 6380' "tls-cert-file $pem" "tls-key-file $pem" 'tls-auth-clients no' \
    >>/etc/redis/redis.conf
  expect "Redis restarts with TLS" systemctl restart redis-server
  redis=$(property MainPID redis-server)
  expect "Redis is under seccomp" grep -P '^Seccomp:\t2' "/proc/$redis/status"
  install -D --target-directory $DROP_INS "$(dpkg --listfiles hotkeyd | grep /tls.conf)"
  systemctl daemon-reload
  expect "it starts with the drop-in" systemctl start hotkeyd
  expect_hot "a hot key is read through TLS" secured:1 -p 6380 --tls --insecure
  expect "Redis is unharmed" test "$(property MainPID redis-server)" = "$redis"
}

upgrade() {
  local pid
  pid=$(property MainPID)
  cp $CONFIG /tmp/edited
  expect "the next version installs" install_deb /proof/next.deb
  expect "the configuration is kept" cmp $CONFIG /tmp/edited
  expect "the service was restarted" soon runs_anew "$pid"
  expect_hot "it reports again" product:2
}

removal() {
  local pid
  pid=$(property MainPID)
  rm -r $DROP_INS
  expect "the package is removed" dpkg --remove hotkeyd
  expect "the agent has ended" test ! -e "/proc/$pid"
  expect "the configuration is still kept" cmp $CONFIG /tmp/edited
  expect "the package is purged" dpkg --purge hotkeyd
  find /etc /usr /var/lib -name '*hotkeyd*' >/tmp/left
  expect "no file is left" fails grep . /tmp/left
  expect "no unit is left" is LoadState not-found
  expect "Redis still answers" test "$(redis-cli ping)" = PONG
}

installation
discovery
crashes
mistakes
tls
upgrade
removal
echo "all passed"
