#!/usr/bin/env bash
# Usage: [KERNELS="6.1 6.12"] run.sh [PYTEST_ARGUMENT...]
# Boots each kernel on what build.sh made, and runs the capture and CPU tests there.
set -euo pipefail
cd "$(dirname "$0")/../.."

declare -rA SUITES=(["6.1"]=bookworm ["6.12"]=trixie)
readonly ARM64=$PWD/build/arm64
readonly TIME_LIMIT=2h

fail() {
  echo "arm64: $*" >&2
  exit 1
}

read -ra kernels <<<"${KERNELS:-6.1 6.12}"
for version in "${kernels[@]}"; do
  [[ -v SUITES[$version] ]] || fail "there is no kernel $version; KERNELS takes ${!SUITES[*]}"
done

scratch=$(mktemp -d "$ARM64/guest.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

pack() { (cd "$1" && find . ! -name '*.a' ! -path './usr/include/*' | cpio --quiet -o -H newc); }

# The kernel unpacks one archive over the other: Debian's files, then the project's.
make_initramfs() {
  local project=$scratch/overlay/project
  mkdir -p "$project/build/tools"
  cp tests/arm64/init.sh "$scratch/overlay/init"
  cp -r tests "$project"
  cp "$ARM64/build/hotkeyd" "$project/build"
  ln -s /usr/bin/redis-check-rdb "$project/build/tools/redis-server" # It acts by its name.
  ln -s /usr/bin/redis-cli /usr/bin/redis-benchmark "$project/build/tools"
  printf '%s\0' -p arm64.selection "$@" >"$project/arguments"
  { pack "$ARM64/root" && pack "$scratch/overlay"; } >"$scratch/initramfs"
}

# A Cortex-A72 has no pointer authentication, which is very slow to emulate. With a thread for
# each CPU, QEMU 7.2 can miss the kernel's patch that turns a tracepoint on.
boot() {
  timeout --foreground "$TIME_LIMIT" qemu-system-aarch64 -machine virt -cpu cortex-a72 \
    -accel tcg,thread=single -smp 2 -m 3072 \
    -nic none -display none -monitor none -serial stdio -no-reboot \
    -kernel "$1" -initrd "$scratch/initramfs" -append "console=ttyAMA0 quiet panic=-1" </dev/null
}

make_initramfs "$@"
failed=()
for version in "${kernels[@]}"; do
  folder=$ARM64/linux-$version
  tests/arm64/make_root.sh "$folder" "${SUITES[$version]}" linux-image-cloud-arm64
  # pytest's status is not 0 when no test ran, and a guest that dies prints none.
  boot "$folder/boot/vmlinuz-$version".* | tee "$folder.log" &&
    grep -q '^pytest exited with 0' "$folder.log" || failed+=("$version")
done
((${#failed[@]} == 0)) || fail "failed on Linux ${failed[*]}; see build/arm64/linux-*.log"
echo "arm64: passed on Linux ${kernels[*]}"
