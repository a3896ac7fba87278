# SPDX-License-Identifier: BSD-3-Clause
# The module names contexts as the patched kernel does.

# Runs in the guest. A program without a build ID would be named by its inode.
print_contexts() {
	cd /scratch || exit
	cp "$(command -v known_io)" .
	head -c 64K /dev/zero >file
	amp trace -q -e cache t -- sh -c './known_io file scan 4096; ./known_io file load_mapped'
	amp dump --csv t | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		$column["path"] == "/scratch/file" { print $column["op"], $column["context"] }' | uniq
}

test_contexts_have_the_patched_kernels_ids() {
	local kernel

	for kernel in default stock; do
		"$REPO/scripts/vm" --kernel $kernel -- "$(declare -f print_contexts); print_contexts" |
			tee "$kernel.ids"
	done
	assert_match '^read [0-9a-f]{16} fault [0-9a-f]{16}$' "$(grep -v ' 0*$' stock.ids | xargs)"
	assert_eq "$(<stock.ids)" "$(<default.ids)"
}
