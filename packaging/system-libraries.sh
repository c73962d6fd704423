#!/bin/sh
# Checks the Python named in $1 and, on Debian or Ubuntu, installs what it and Qt are missing.
set -eu
python=$1
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
    echo "scalecalc needs Python 3.11 or newer. Name one with: make PYTHON=python3.12" >&2
    exit 1
}
command -v apt-get >/dev/null || exit 0

missing=
for package in $("$python" -c 'from scalecalc.ui.launch import DEBIAN_PACKAGES as p; print(p)'); do
    # Newer releases add t64 to some of the names.
    dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
"$python" -c 'import ensurepip' 2>/dev/null ||
    missing="$missing $("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
[ -n "$missing" ] || exit 0

echo "Installing system packages:$missing"
[ "$(id -u)" = 0 ] && sudo= || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
