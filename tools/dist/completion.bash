# SPDX-License-Identifier: BSD-3-Clause
# Completion for amp and amptrace. Commands and options come from the program's own help.

_amp_commands() {
	"$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# _amp_options PROGRAM [COMMAND]
_amp_options() {
	echo --help --version
	"$@" --help 2>/dev/null | sed '/^Example/,$d' | grep -oE '(^|[ [|])--?[a-zA-Z][a-zA-Z0-9-]*' |
		tr -d ' [|'
}

_amp() {
	local word=${COMP_WORDS[COMP_CWORD]} program=("${1/#\~/$HOME}") words='' i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		# What follows is somebody else's command line.
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return
	done

	[[ $1 == *amptrace || $COMP_CWORD == 1 ]] || program+=("${COMP_WORDS[1]}")
	[[ ${program[1]-} != -o ]] || program[1]=policy
	if [[ $1 != *amptrace && ($COMP_CWORD == 1 || ${program[1]} == help) ]]; then
		words="$(_amp_commands "${program[0]}") --help --version"
	elif [[ $word == -* ]]; then
		words=$(_amp_options "${program[@]}" | sort -u)
	elif [[ ${program[1]-} == load ]]; then
		words='auto off'
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -- "$word")
	fi
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _amp amp amptrace
