#!/usr/bin/env bash
# Installs dist/'s .deb in a bare Debian 12, uses it as an ordinary user, and removes it.
set -euo pipefail
. packaging/checks/tree.sh
deb=dist/scalecalc_${version}_$(dpkg --print-architecture).deb

check "the .deb is at most 70 MB" at_most_megabytes 70 "$deb"
fresh_tree bookworm
cp "$deb" "$tree/tmp/scalecalc.deb"
apt_install /tmp/scalecalc.deb
check "there is no Python" not grep . <(find "$tree/usr/bin" -name 'python*')
check "Qt's licence is there" as_root test -s /usr/share/doc/scalecalc/licences/LGPL-3.0.txt
smoke build/screenshots/debian "" /usr/bin/scalecalc

# Every desktop has these.
apt_install desktop-file-utils shared-mime-info libglib2.0-bin
check "the menu entry is valid" as_root desktop-file-validate /usr/share/applications/scalecalc.desktop
kind=$("${as_user[@]}" gio info -a standard::content-type "a plan.scalecalc" | awk 'END {print $2}')
check "a scenario file opens in scalecalc" \
    grep "^Default.*scalecalc.desktop" <("${as_user[@]}" gio mime "$kind")

"${as_user[@]}" scalecalc plan --params 70B --save Mine >/dev/null
apt_install --reinstall /tmp/scalecalc.deb
check "presets outlast an upgrade" "${as_user[@]}" scalecalc plan --preset Mine
as_root dpkg --purge scalecalc >/dev/null
rm "$tree/tmp/scalecalc.deb"
check "removal leaves nothing" not grep . <(find "$tree" -xdev -path "$home" -prune -o -name 'scalecalc*' -print)

tar -xf "dist/scalecalc-$version-linux-$(uname -m).tar.xz" -C "$home"
check "presets outlast removal, and the portable app finds them" \
    "${as_user[@]}" ../scalecalc/scalecalc plan --preset Mine
smoke build/screenshots/portable "" /home/user/scalecalc/scalecalc
