#!/usr/bin/env bash
# Usage: build.sh LIBRARY_PACKAGE...
# Makes build/arm64/root, which is both the compiler's sysroot and the guest's root, and
# cross-builds build/arm64/build/hotkeyd against it.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly ROOT=$PWD/build/arm64/root
readonly GUEST_PACKAGES=(busybox-static python3-pytest python3-redis redis-tools)

tests/arm64/make_root.sh "$ROOT" bookworm "$@" libc6-dev "${GUEST_PACKAGES[@]}"
# No package's scripts have run, and compiling Python's modules is slow under emulation.
/usr/bin/python3 -m compileall -q "$ROOT"/usr/lib/python3*

cmake -S . -B build/arm64/build --log-level=WARNING -DCMAKE_SYSROOT="$ROOT" \
  -DCMAKE_TOOLCHAIN_FILE="$PWD/tests/arm64/toolchain.cmake"
cmake --build build/arm64/build --parallel "$(nproc)" --target hotkeyd
