# Packs the tree that packaging/build.sh has staged; it defines staged, program_version and carried.
%global _build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%global _build_id_links none
%global __os_install_post %{nil}
%global __provides_exclude_from ^/usr/lib/hotkeyd/
%global __requires_exclude ^%{carried}

Name: hotkeyd
Version: %{program_version}
Release: 1
Summary: Finds the hot keys of Redis and Valkey with eBPF
License: MIT AND Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND X11
Requires(post): systemd
Requires(preun): systemd
Requires(postun): systemd

%description
hotkeyd watches the sockets of the Redis and Valkey servers on a host from the
kernel, and exports their hot keys as Prometheus metrics. It needs no
credentials and sends the watched servers nothing.

%install
cp -a %{staged}/. %{buildroot}

%post
systemd-sysusers hotkeyd.conf || :
if [ "$1" -eq 1 ]; then
  systemctl --no-reload enable hotkeyd.service || :
fi
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
  if [ "$1" -eq 1 ]; then systemctl start hotkeyd.service || :; fi
fi

%preun
if [ "$1" -eq 0 ]; then
  if [ -d /run/systemd/system ]; then systemctl stop hotkeyd.service || :; fi
  systemctl --no-reload disable hotkeyd.service || :
fi

%postun
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
  if [ "$1" -ge 1 ]; then systemctl try-restart hotkeyd.service || :; fi
fi
# rpm has no purge, and the history holds real key names.
if [ "$1" -eq 0 ]; then rm -rf /var/lib/hotkeyd; fi

%files
%dir /etc/hotkeyd
%config(noreplace) /etc/hotkeyd/hotkeyd.conf
/usr/bin/hotkeyd
/usr/lib/hotkeyd
/usr/lib/systemd/system/hotkeyd.service
/usr/lib/sysusers.d/hotkeyd.conf
/usr/share/bash-completion/completions/hotkeyd
/usr/share/hotkeyd
%doc /usr/share/doc/hotkeyd
%doc /usr/share/man/man8/hotkeyd.8.gz
%license /usr/share/licenses/hotkeyd
