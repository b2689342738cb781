#!/usr/bin/env bash
# Packs a finished build as a deb and an rpm. It compiles nothing and needs no privileges.
# Usage: packaging/build.sh BUILD_FOLDER OUTPUT_FOLDER
set -euo pipefail
shopt -s inherit_errexit
umask 022

HERE=$(dirname "$(realpath "$0")")
BUILD=$(realpath "${1:?name the build folder}")
OUTPUT=$(realpath -m "${2:?name the output folder}")
VERSION=$("$BUILD/hotkeyd" --version | cut -d' ' -f2)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
readonly HERE BUILD OUTPUT VERSION WORK
readonly MAINTAINER=${MAINTAINER:-The hotkeyd authors <maintainers@hotkeyd.invalid>}
# Their code is inside the program, from archives, headers or scripts, so their notices go with it.
readonly BUILT_IN=(
  libabsl-dev libboost1.81-dev libbpf-dev libcap-dev libcli11-dev libfmt-dev libhiredis-dev
  libncurses-dev libspdlog-dev libsqlitecpp-dev libutf8proc-dev libxxhash-dev nlohmann-json3-dev
  libjs-chart.js
)
# Debian has these only as shared libraries, and RHEL's base system not at all.
readonly CARRIED='lib(fmt|prometheus-cpp-core)[.]so'

# copy_notices FOLDER PACKAGE...
copy_notices() {
  local package
  for package in "${@:2}"; do
    install -Dm644 "/usr/share/doc/$package/copyright" "$1/${package%-dev}.txt"
  done
}

stage() {
  DESTDIR=$1 cmake --install "$BUILD" --prefix /usr >/dev/null
  strip --remove-section=.comment "$1/usr/bin/hotkeyd"
  gzip -9n "$1/usr/share/man/man8/hotkeyd.8"
  gzip -9n <"$HERE/../CHANGELOG.md" >"$1/usr/share/doc/hotkeyd/changelog.gz"
}

# dpkg-shlibdeps works only inside something that looks like a source package.
debian_dependencies() (
  mkdir -p "$WORK/source/debian"
  cd "$WORK/source"
  touch debian/control
  dpkg-shlibdeps -O "$1" | cut -d= -f2-
)

build_deb() {
  local root=$WORK/deb architecture depends
  cp -a "$WORK/stage" "$root"
  copy_notices "$root/usr/share/doc/hotkeyd/notices" "${BUILT_IN[@]}"
  install -m644 "$HERE/../LICENSE" "$root/usr/share/doc/hotkeyd/copyright"
  install -Dm644 "$HERE/deb/lintian-overrides" "$root/usr/share/lintian/overrides/hotkeyd"
  printf 'hotkeyd (%s-1) stable; urgency=medium\n\n  * See changelog.gz.\n\n -- %s  %s\n' \
    "$VERSION" "$MAINTAINER" "$(date -Rr "$HERE/../CHANGELOG.md")" |
    gzip -9n >"$root/usr/share/doc/hotkeyd/changelog.Debian.gz"
  install -Dt "$root/DEBIAN" "$HERE"/deb/{postinst,prerm,postrm}
  architecture=$(dpkg --print-architecture)
  depends=$(debian_dependencies "$root/usr/bin/hotkeyd")
  cat - "$HERE/deb/control" >"$root/DEBIAN/control" <<END
Package: hotkeyd
Version: $VERSION-1
Architecture: $architecture
Maintainer: $MAINTAINER
Installed-Size: $(du -sk --apparent-size "$root" | cut -f1)
Depends: $depends, systemd | systemd-standalone-sysusers | systemd-sysusers
END
  echo /etc/hotkeyd/hotkeyd.conf >"$root/DEBIAN/conffiles"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  dpkg-deb --root-owner-group --build "$root" "$OUTPUT/hotkeyd_$VERSION-1_$architecture.deb"
}

build_rpm() {
  local root=$WORK/rpm library
  local program=$root/usr/bin/hotkeyd notices=$root/usr/share/licenses/hotkeyd
  cp -a "$WORK/stage" "$root"
  copy_notices "$notices" "${BUILT_IN[@]}"
  install -m644 "$HERE/../LICENSE" "$notices"
  for library in $(ldd "$program" | awk -v carried="^$CARRIED" '$1 ~ carried { print $3 }'); do
    install -Dt "$root/usr/lib/hotkeyd" "$library"
    copy_notices "$notices" "$(dpkg-query -S "*/${library##*/}" | cut -d: -f1)"
  done
  # Debian's notices point at these texts instead of quoting them.
  install -m644 /usr/share/common-licenses/Apache-2.0 "$notices"
  # The loader ignores $ORIGIN in a program that has file capabilities, hence the second entry.
  patchelf --set-rpath "\$ORIGIN/../lib/hotkeyd:/usr/lib/hotkeyd" "$program"
  "$HERE/rpm/check_baseline.sh" "$program" "$root"/usr/lib/hotkeyd/*
  rpmbuild -bb --quiet --define "_topdir $WORK/rpmbuild" --define "_dbpath $WORK/rpmdb" \
    --define "_rpmdir $OUTPUT" --define "staged $root" --define "program_version $VERSION" \
    --define "carried $CARRIED" "$HERE/rpm/hotkeyd.spec"
}

mkdir -p "$OUTPUT"
rm -f "$OUTPUT"/hotkeyd_*.deb "$OUTPUT"/hotkeyd-*.rpm
stage "$WORK/stage"
build_deb >/dev/null
build_rpm
ls "$OUTPUT"/hotkeyd_*.deb "$OUTPUT"/hotkeyd-*.rpm
