# garrison_wants LAUNCHER VENDOR SCRIPT START: should the command be distilled? It is the rest of SCRIPT from the
# first "&" that START follows, or all of it if START is empty.
# Garrison is asked only if a word hints at that. If it is gone or broken, it does not say yes.
garrison_wants() (
    [ ! -t 1 ] && [ "${#3}" -le @MAX_SCRIPT@ ] || exit
    set +eux -f
    IFS=\&
    command=
    for part in $3; do
        case $command$part in "$4"*) command="$command$part " ;; esac
    done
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
    telltales="@TELLTALES@"
    seen=0
    for word in ${command#"$4"}; do
        case $word in "") continue ;; esac
        case $own in *" $word "*) ;; *)
            # A command's name comes early. One that reads may well mention a tool.
            case $((seen += 1)):$word in 40:* | 1:cat | 1:grep | 1:rg | 1:sed | 1:ls | 1:find | 1:head | 1:tail) break ;; esac
            case $telltales in *" $word "*) ;; *) continue ;; esac
            ;;
        esac
        [ "$("$1" shim ask "$2" "$3" </dev/null)" = distill ]
        exit
    done
    exit 1
) 2>/dev/null
