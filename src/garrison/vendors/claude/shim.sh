#!/bin/sh
# Claude Code's shell prefix. `garrison install` wrote this file, and `garrison uninstall` stops its use.
# While the settings name it, Claude Code needs it, even if Garrison itself is gone.
garrison_previous=@PREVIOUS@

@SIFT@

case $1 in
*" && eval "*" && pwd -P >| "*) ;;
*)
    # A hook or an MCP server.
    [ -z "$garrison_previous" ] || exec "$garrison_previous" "$@"
    exec /bin/sh -c "$1"
    ;;
esac

garrison_script=$1
if [ -n "$garrison_previous" ]; then
    set -- "$garrison_previous" "$1"
else
    set -- "${SHELL:-bash}" -c "$1"
fi
if garrison_wants "${0%/*}/run" claude "$garrison_script" " eval "; then
    exec "${0%/*}/run" shim run claude "$garrison_script" "${GARRISON_HOME-}" "$@"
fi
exec "$@"
