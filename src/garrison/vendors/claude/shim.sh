#!/bin/sh
# Claude Code's shell prefix. `garrison install` wrote this file, and `garrison uninstall` stops its use.
# While the settings name it, Claude Code needs it, even if Garrison itself is gone.
garrison_previous=@PREVIOUS@

@SIFT@

garrison_script=$1
case $garrison_previous in
# As Claude Code reads a prefix: the program ends at the last " -", and the rest is for the shell.
?*" -"*) eval "set -- \"\${garrison_previous% -*}\" -${garrison_previous##* -} \"\$1\"" ;;
?*) set -- "$garrison_previous" "$1" ;;
*) set -- "${SHELL:-bash}" -c "$1" ;;
esac

case $garrison_script in
*" && eval "*" && pwd -P >| "*) ;;
*)
    # A hook or an MCP server.
    [ -z "$garrison_previous" ] || exec "$@"
    exec /bin/sh -c "$garrison_script"
    ;;
esac

if garrison_wants "${0%/*}/run" claude "$garrison_script" " eval "; then
    exec "${0%/*}/run" shim run claude "$garrison_script" "${GARRISON_HOME-}" "$@"
fi
exec "$@"
