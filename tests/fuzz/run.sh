#!/usr/bin/env bash
# Builds the fuzz targets in build/fuzz and runs each for SECONDS. The corpus stays in
# build/fuzz/corpus; an input that breaks a promise goes to build/fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: tests/fuzz/run.sh SECONDS [requests|replies|names]..." >&2
  exit 2
fi
readonly seconds=$1 tree=build/fuzz
shift
(($#)) || set -- requests replies names

flags="-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
cmake -S . -B "$tree" --log-level=WARNING -DHOTKEYD_TESTS=ON -DHOTKEYD_LIBFUZZER=ON \
  -DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags -D_GLIBCXX_ASSERTIONS"
cmake --build "$tree" --parallel "$(nproc)" --target "${@/#/fuzz_}"

status=0
for target in "$@"; do
  mkdir -p "$tree/corpus/$target" "$tree/findings"
  # Longer inputs than the longest captured key, so that both sides of that limit are reached.
  "$tree/fuzz_$target" -max_total_time="$seconds" -max_len=10000 -timeout=20 \
    -dict=tests/fuzz/words.dict -artifact_prefix="$tree/findings/$target-" \
    "$tree/corpus/$target" || status=1
done
exit "$status"
