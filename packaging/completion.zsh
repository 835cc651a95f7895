#compdef relief
# Zsh completion for relief. It reads the command's own help, and so is never out of date.

local relief=${~words[1]} line name value help action
local -a match mbegin mend commands flags

if ((CURRENT == 2)); then
    for line in ${(f)"$($relief --help)"}; do
        [[ $line == (#b)'  '([a-z]##)'  '' '#(*) ]] && commands+=("$match[1]:$match[2]")
    done
    _describe command commands
    return
fi

for line in ${(f)"$($relief $words[2] --help 2>/dev/null)"}; do
    [[ $line == (#b)'  '(--[^ ]##)' '([^ ]#)' '##(*) ]] || continue
    name=$match[1] value=$match[2] help=${match[3]//]/\\]}
    case $value in
    *\|*) action="(${value//|/ })" ;;
    DIR) action='_files -/' ;;
    FILE*) action=_files ;;
    *) action=' ' ;;
    esac
    flags+=("*$name${value:+=}[$help]${value:+:$value:$action}")
    [[ $name == --output ]] && flags+=("-o+[$help]:$value:$action")
done

shift words
((CURRENT--))
_arguments $flags '*:input:_files'
