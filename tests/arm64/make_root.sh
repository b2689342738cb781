#!/usr/bin/env bash
# Usage: make_root.sh FOLDER SUITE PACKAGE...
# Unpacks Debian's arm64 packages into FOLDER. No arm64 program runs, so the host needs neither
# a foreign architecture nor binfmt. A root that holds the same packages already is kept.
set -euo pipefail

root=$1 suite=$2
shift 2
[[ -f $root.packages && $(<"$root.packages") == "$*" ]] && exit

# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
: "${mirror:?apt knows no Debian mirror; run apt-get update}"

rm -rf --one-file-system "$root" "$root.packages"
mkdir -p "${root%/*}"
mmdebstrap --variant=extract --architectures=arm64 --include="$*" "$suite" "$root" "$mirror"

# An absolute link would lead the cross-linker out of the root, to the host's libraries.
find "$root" -type l -lname '/*' -printf '%p\t%l\n' | while IFS=$'\t' read -r link target; do
  ln -sfn "$(realpath -ms --relative-to="${link%/*}" "$root$target")" "$link"
done
echo "$*" >"$root.packages"
