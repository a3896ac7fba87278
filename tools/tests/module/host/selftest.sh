# SPDX-License-Identifier: BSD-3-Clause
# The module refuses a kernel whose invalidation does not do what demotion relies on.

# Runs in the guest.
load_under_each_lru() {
	local lru

	for lru in n y; do
		echo $lru >/sys/kernel/mm/lru_gen/enabled
		amp load auto 2>&1 || echo "status $? $(echo /proc/amp_*)"
	done
}

# refusals_with SED_SCRIPT: that change to the module stands for such a kernel.
refusals_with() {
	local module

	cp -r "$REPO"/{module,patches,scripts} .
	sed -i "$1" module/invalidate.c
	assert_fails cmp -s {"$REPO",.}/module/invalidate.c
	module=$(scripts/module)
	"$REPO/scripts/vm" --kernel "$module" --module installed -- \
		"$(declare -f load_under_each_lru); load_under_each_lru" | uniq | paste -s
}

test_it_refuses_where_demotion_does_nothing_or_frees() {
	local refused='amp: the module refuses this kernel: self-test: demotion'

	assert_match "^($refused does not move a new page[^/]*status 1 /proc/amp_\*\s?){2}$" \
		"$(refusals_with 's/if (inode) {/if (inode \&\& purpose == AMP_INVALIDATE_DEMOTE) { unpin_inode(inode); } else &/')"
	assert_match "^($refused frees pages[^/]*status 1 /proc/amp_\*\s?){2}$" \
		"$(refusals_with 's/invalidate_mapping_pages(/invalidate_inode_pages2_range(/')"
}
