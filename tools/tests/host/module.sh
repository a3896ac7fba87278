# SPDX-License-Identifier: BSD-3-Clause
# Which kernels get a module, and that it names contexts as the patched kernel does.

# refusal_after FILE SED_SCRIPT: for a copy of the checked files of Debian's headers, so changed.
refusal_after() {
	local headers=("$AMP_CACHE"/stock/6.*/root/usr/src/linux-headers-*-amd64)

	(cd "${headers[0]}" && cp --parents .config Module.symvers include/generated/utsrelease.h "$OLDPWD")
	"$REPO/module/check-kernel" .
	sed -i "$2" "$1"
	assert_fails "$REPO/scripts/module" . 2>&1
}

test_kernels_that_get_no_module_are_told_why() {
	"$REPO/scripts/module" >/dev/null
	assert_match 'it has AMP built in' "$(refusal_after .config '1i CONFIG_AMP_CONTEXT=y')"
	assert_match 'Linux 6\.1\.[0-9].*only 6\.12' "$(refusal_after include/generated/utsrelease.h 's/"6.12/"6.1/')"
	assert_match 'without CONFIG_MEMCG$' "$(refusal_after .config '/^CONFIG_MEMCG=/d')"
	assert_match 'does not export task_work_add' "$(refusal_after Module.symvers '/task_work_add/d')"
	assert_match 'absent is not the build folder of a kernel' "$(assert_fails "$REPO/scripts/module" absent 2>&1)"
}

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
