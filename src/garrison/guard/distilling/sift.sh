# garrison_wants LAUNCHER VENDOR SCRIPT WORD: should the command, which follows WORD if there is one, be distilled?
# Garrison is asked only if a word hints at that. If it is gone or broken, it does not say yes.
garrison_wants() (
    [ ! -t 1 ] && [ "${#3}" -le @MAX_SCRIPT@ ] || exit
    set +eux -f
    IFS=" 	
\"';&|()/,[]="
    # The words of `distill_commands`, from wherever the user's settings may be.
    own=' '
    for folder in "$GARRISON_HOME" @SETTINGS@ "${XDG_CONFIG_HOME:-$HOME/.config}/garrison"; do
        [ -f "${folder:+$folder/config.toml}" ] || continue
        listing=
        while IFS= read -r line || [ -n "$line" ]; do
            case $line in \#*) continue ;; *distill_commands*) listing=yes ;; [[a-z]*) listing= ;; esac
            for word in ${listing:+$line}; do own="$own$word "; done
        done <"$folder/config.toml"
        break
    done
    awaited=$4 first=yes
    for word in $3; do
        case $awaited in "") ;; "$word") awaited= && continue ;; *) continue ;; esac
        [ -n "$word" ] || continue
        case $own in *" $word "*) ;; *)
            case $first$word in
            yescat | yesgrep | yesrg | yessed | yesls | yesfind | yeshead | yestail | yeswhich) exit 1 ;;
            esac
            first=
            case $word in
            @TELLTALES@) ;;
            *) continue ;;
            esac
            ;;
        esac
        [ "$("$1" shim ask "$2" "$3" </dev/null)" = distill ]
        exit
    done
    exit 1
) 2>/dev/null
