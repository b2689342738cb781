#!/usr/bin/env bash
# Fails if any of the given ELF files needs a library or a symbol version that is neither among
# those files nor in RHEL 9.0's base system.
set -euo pipefail

readonly BASE_LIBRARIES=(
  ld-linux-aarch64.so.1 ld-linux-x86-64.so.2 libc.so.6 libm.so.6 libgcc_s.so.1 libstdc++.so.6
  libcap.so.2 libelf.so.1 libz.so.1 libsystemd.so.0 libsqlite3.so.0 libncursesw.so.6 libtinfo.so.6
)
# A family that is absent is refused: RHEL's ncurses, for one, has no versions at all.
declare -rA NEWEST=(
  [GLIBC]=2.34 [GLIBCXX]=3.4.29 [CXXABI]=1.3.13 [GCC]=7.0.0 [ELFUTILS]=1.7 [ZLIB]=1.2.9
  [LIBSYSTEMD]=250
)

status=0
refuse() {
  echo "$1 needs $2, which RHEL 9 lacks; $3" >&2
  status=1
}

for file in "$@"; do
  headers=$(LC_ALL=C objdump --private-headers "$file")
  while read -r library; do
    [[ " ${BASE_LIBRARIES[*]} ${*##*/} " == *" $library "* ]] ||
      refuse "${file##*/}" "$library" "link its archive or carry it in the rpm"
  done < <(awk '$1 == "NEEDED" { print $2 }' <<<"$headers")
  while read -r version; do
    newest=${NEWEST[${version%_*}]:-}
    if [[ -z $newest ]] || ! printf '%s\n' "${version##*_}" "$newest" | sort -CV; then
      refuse "${file##*/}" "$version" "objdump -T names the symbols to avoid or link statically"
    fi
  done < <(awk '/^Version References/ { found = 1 } found && /^ +0x/ { print $4 }' <<<"$headers")
done
exit "$status"
