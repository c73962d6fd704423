#!/bin/sh
# Runs a command on a virtual screen of its own, with a window manager.
set -eu
. packaging/common.sh
need xvfb xauth openbox xdotool x11-utils

# shellcheck disable=SC2016
exec xvfb-run -a -n 20 -s "-screen 0 1400x900x24 -noreset" sh -c '
    openbox --sm-disable >/dev/null 2>&1 &
    until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q "window id"; do
        kill -0 $! || exit 1
        sleep 0.1
    done
    "$@"' - "$@"
