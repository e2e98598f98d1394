# shellcheck shell=bash
# Codex's BASH_ENV. `garrison install` wrote this file, and `garrison uninstall` stops its use.
garrison_previous=@PREVIOUS@

@SIFT@

case ${GARRISON_OUTER_PID:-$$}:${BASH_EXECUTION_STRING-} in
# Codex's outer shell, which becomes the one that runs the command. A command can look like it, as by a here-document,
# and the pid then tells that command's children from the agent's own shell.
"$$:exec '"*"' -"*c" "* | "$$:"*$'\n'"exec '"*"' -"*c" "*) export GARRISON_OUTER_PID=$$ ;;
"$$:"*)
    unset GARRISON_OUTER_PID
    if [ -n "$garrison_previous" ]; then BASH_ENV=$garrison_previous; else unset BASH_ENV; fi
    if garrison_wants "${BASH_SOURCE[0]%/*}/run" codex "${BASH_EXECUTION_STRING-}" ""; then
        garrison_flags=-c
        if shopt -q login_shell; then garrison_flags=-lc; fi
        exec "${BASH_SOURCE[0]%/*}/run" shim run codex "$BASH_EXECUTION_STRING" "${GARRISON_HOME-}" \
            "$BASH" "$garrison_flags" "$BASH_EXECUTION_STRING" "$0" "$@"
    fi
    ;;
esac

unset -f garrison_wants
# Bash expands the variables in a BASH_ENV as it reads it.
case $garrison_previous in
*\$*) eval "garrison_previous=\"$garrison_previous\"" ;;
\~/*) garrison_previous=$HOME${garrison_previous#?} ;;
esac
# shellcheck disable=SC1090
if [ -r "$garrison_previous" ]; then . "$garrison_previous"; fi
unset garrison_previous
