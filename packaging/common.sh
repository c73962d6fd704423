# shellcheck shell=sh
# Shared by the shell scripts, which run from the top of the repository.

# Downloads, Wine prefixes and Debian trees are kept here between runs. It is safe to delete.
# shellcheck disable=SC2034
cache=${XDG_CACHE_HOME:-$HOME/.cache}/scalecalc-build

# Installs those of the named Debian packages that are missing. Elsewhere it does nothing.
need() {
    command -v apt-get >/dev/null || return 0
    missing=
    for package in "$@"; do
        # Newer releases add t64 to some of the names.
        { dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null || :; } |
            grep 'ok installed' >/dev/null || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    echo "Installing system packages:$missing"
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}
