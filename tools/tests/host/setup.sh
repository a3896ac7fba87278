# SPDX-License-Identifier: BSD-3-Clause
# scripts/setup, in a copy with package lists of its own. Nothing is installed.

copy_setup() {
	mkdir -p scripts/packages
	cp -r "$REPO"/scripts/{setup,lib} scripts
	echo 'ID=elsewhere' >other-system
}

test_another_system_is_told_what_is_missing() {
	local output

	copy_setup
	printf '%s\r\n' '# Comment' 'absent-tool absent-program' 'absent-dev pc:absent' '' \
		'some-shell sh  # is there' 'absent-data' >scripts/packages/one.txt
	output=$(OS_RELEASE=other-system assert_fails scripts/setup 2>&1)
	assert_match 'missing .*: absent-dev absent-tool$' "$output"
	assert_match 'cannot tell .*: absent-data$' "$output"
}

test_areas_can_be_chosen_and_skipped() {
	copy_setup
	echo 'some-shell sh' >scripts/packages/one.txt
	echo 'absent-tool absent-program' >scripts/packages/two.txt
	export OS_RELEASE=other-system
	scripts/setup one
	scripts/setup --skip two
	assert_fails scripts/setup two
	assert_match "no area 'three'" "$(assert_fails scripts/setup three 2>&1)"
}

test_check_only_names_packages_on_debian() {
	copy_setup
	printf 'ID=debian\nVERSION_ID=12\n' >debian
	echo 'absent-tool sh' >scripts/packages/one.txt
	assert_match 'missing .*: absent-tool$' "$(OS_RELEASE=debian assert_fails scripts/setup --check 2>&1)"
}
