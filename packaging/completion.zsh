#compdef stallview
# Completion for zsh. Commands and options come from --help, so they match the program.

local -a subcommands flags command
subcommands=(${(f)"$($words[1] --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  +/\1:/p')"})
if (( CURRENT > 2 && ${subcommands[(I)${(b)words[2]}:*]} )); then
    command=($words[2])
fi
if [[ $PREFIX == -* ]]; then
    flags=(${(fu)"$($words[1] $command --help 2>/dev/null | grep -oE -e '--[a-z][a-z_-]*')"})
    compadd -a flags
    return
fi
(( CURRENT == 2 )) && _describe command subcommands
_files
