# Bash completion for relief. It reads the command's own help, and so is never out of date.
# shellcheck shell=bash

_relief() {
    local relief=${1/#\~/$HOME} word=$2 flag=$3 command=${COMP_WORDS[1]} words value
    # Bash makes three words of --flag=value.
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    [[ $flag == -o ]] && flag=--output

    if ((COMP_CWORD == 1)); then
        words="$("$relief" --help | awk '/^  [a-z]+  / { print $1 }') --help --version"
    elif [[ $word == -* ]]; then
        words=$("$relief" "$command" --help 2>/dev/null | awk '/^  --/ { print $1 }')
    else
        value=$("$relief" "$command" --help 2>/dev/null | sed -n 's/^  \(--[^ ]*\) \([^ ]*\).*/\1 \2/p' |
            awk -v flag="$flag" '$1 == flag { print $2 }')
        case $value in
        *\|*) words=${value//|/ } ;;
        DIR) compopt -o dirnames ;;
        '' | FILE*) compopt -o default ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -F _relief relief
