# SPDX-License-Identifier: BSD-3-Clause
# Runs the commands of the getting-started page as they stand; scripts/vm is among them.

# blocks host|guest
blocks() {
	sed -n "/^\`\`\`sh $1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$REPO/Documentation/getting-started.md"
}

# mib_read LABEL
mib_read() {
	sed -n "s/^$1: \([0-9]*\) MiB from disk\$/\1/p" output
}

test_the_commands_do_what_the_page_says() {
	{ echo 'set -e'; blocks guest; } >typed
	env -C "$REPO" bash -e -c "$(blocks host)" <typed | tee output
	assert_le 230 "$(mib_read stock)" stock
	assert_le "$(mib_read policy)" 110 policy
	assert_le "$(mib_read auto)" 125 auto
	assert_match 'loop' "$(<output)"
	assert_match 'OPT|opt' "$(<output)" 'the last command'
}
