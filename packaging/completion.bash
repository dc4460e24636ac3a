# Completion for bash. Commands and options come from --help, so they match the program.
# shellcheck shell=bash

_stallview() {
    local program=$1 word=$2 help=(--help) commands
    commands=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxFe "${COMP_WORDS[1]}" <<<"$commands"; then
        help=("${COMP_WORDS[1]}" --help)
    fi
    COMPREPLY=()
    if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$("$program" "${help[@]}" 2>/dev/null |
            grep -oE -e '--[a-z][a-z_-]*' | sort -u)" -- "$word")
    elif ((COMP_CWORD == 1)); then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word"; compgen -f -- "$word")
    fi
}

complete -o default -F _stallview stallview
