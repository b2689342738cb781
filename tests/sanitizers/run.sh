#!/usr/bin/env bash
# Builds hotkeyd in build/address (ASan, LSan and UBSan) and in build/thread (TSan), and runs
# system tests against each. Fails if a test fails or a sanitizer writes a report. Takes root.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PATH=$PATH:/usr/sbin:$PWD/build/tools
readonly here=$PWD/tests/sanitizers
declare -rA FLAGS=(
  [address]="-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  [thread]="-fsanitize=thread"
)

builds=(address thread)
if [[ ${1:-} == address || ${1:-} == thread ]]; then
  builds=("$1")
  shift
elif [[ $# != 0 ]]; then
  echo "usage: tests/sanitizers/run.sh [address|thread [PYTEST_ARG...]]" >&2
  exit 2
fi
tests=("$@")
(($#)) || mapfile -t tests < <(sed -n 's|^[a-z]|tests/&|p' "$here/selection.txt")

build() {
  local tree=$PWD/build/$1 flags
  read -ra flags <<<"-O0 -gline-tables-only -std=c++20 -DFMT_SHARED ${FLAGS[$1]}"
  mkdir -p "$tree"
  clang++-19 "${flags[@]}" -fpch-instantiate-templates -x c++-header "$here/precompiled.hpp" \
    -o "$tree/precompiled.pch"
  cmake -S . -B "$tree" --log-level=WARNING -DCMAKE_BUILD_TYPE=Sanitize \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS_SANITIZE="${flags[*]} -include-pch $tree/precompiled.pch"
  cmake --build "$tree" --parallel "$(nproc)" --target hotkeyd
}

# Some tests run the agent as another user or without an environment, so a wrapper in an open
# folder holds the options. It also lifts the agent's budgets, which a sanitizer alone would spend.
wrap() {
  local program=$1 folder=$2
  chmod 755 "$folder"
  mkdir -m 1777 "$folder/reports"
  install -m 755 "$program" "$folder/hotkeyd"
  local common="log_path=$folder/reports/report:external_symbolizer_path=/usr/bin/llvm-symbolizer-19"
  install -m 755 /dev/stdin "$folder/wrapper" <<END
#!/bin/sh
export ASAN_OPTIONS=$common:detect_leaks=1:handle_abort=1:check_initialization_order=1
export UBSAN_OPTIONS=$common:print_stacktrace=1
export TSAN_OPTIONS=$common:second_deadlock_stack=1
exec $folder/hotkeyd "\$@" --max-cpu 1 --max-memory 16GB
END
}

trap 'rm -rf "${folder:-}"' EXIT
failed=()
for name in "${builds[@]}"; do
  build "$name"
  folder=$(mktemp -d /tmp/hotkeyd-sanitizers-XXXXXX)
  wrap "build/$name/hotkeyd" "$folder"
  [[ $name == address && $# == 0 ]] && proofs=("$here/leak_check.py") || proofs=()
  HOTKEYD=$folder/wrapper PYTHONPATH=$here /usr/bin/python3 -m pytest -p under_sanitizer \
    "${proofs[@]}" "${tests[@]}" || failed+=("tests ($name)")
  if compgen -G "$folder/reports/*" >/dev/null; then
    tail -v -n +1 "$folder"/reports/* >&2
    failed+=("reports ($name)")
  fi
  rm -r "$folder"
done

if ((${#failed[@]})); then
  echo "sanitizers: failed: ${failed[*]}" >&2
  exit 1
fi
echo "sanitizers: clean: ${builds[*]}"
