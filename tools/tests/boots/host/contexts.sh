# SPDX-License-Identifier: BSD-3-Clause
# What one boot cannot show about program contexts.

# Prints the contexts of call_paths, of a copy without a build ID, and of ripgrep.
names_in_a_new_boot() {
	# shellcheck disable=SC2016 # for the guest's shell
	"$REPO/scripts/vm" -- '. tools/tests/support/contexts.sh; cd /scratch; make_data
		for program in call_paths call_paths-anonymous; do
			trace "$PROGRAMS/$program" data/file && contexts_of_paths
		done
		echo needle >data/file
		trace bash -c "rg -j1 -c needle data; rg -j1 -c needle data" >/dev/null
		accesses | tail -n 1'
}

test_names_survive_a_reboot() {
	names_in_a_new_boot >first
	names_in_a_new_boot >second
	assert_eq "$(cut -d' ' -f2 first | sort -u | grep -cv '^0*$')" 19 'distinct names'
	diff first second
}
