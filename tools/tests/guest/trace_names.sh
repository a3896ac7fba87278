# SPDX-License-Identifier: BSD-3-Clause
# A traced file goes by its last name.
# vm: --disk ext4 --disk xfs

# shellcheck source=../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

# used TRACE OP: "PATH=BYTES" for the files in this folder.
used() {
	query "$1" 'c["op"] == "'"$2"'" && index(c["path"], "'"$PWD"'/") == 1 {
		bytes[substr(c["path"], '$((${#PWD} + 2))')] += c["size"]
	}
	END { for (path in bytes) print path "=" bytes[path] }' | sort | xargs
}

check_renames() {
	mkdir folder other
	amp trace 16 t -- sh -ec '
		printf 1 >a.tmp; mv a.tmp other/untouched
		printf 22 >b.tmp; mv b.tmp deleted; read -r _ <deleted || rm deleted
		printf 333 >log; mv log log.1; printf 4444 >log
		printf 55555 >folder/inner; mv folder moved
		printf 666666 >first; ln first link; read -r _ <link || true
		printf 7777777 >home; mv home away; read -r _ <away || mv away home'
	assert_eq "$(used t write)" \
		'deleted=2 first=6 home=7 log.1=3 log=4 moved/inner=5 other/untouched=1'
}

test_renames_on_ext4() {
	check_renames
}

test_renames_on_xfs() {
	cd /scratch2 || exit
	check_renames
}

mount_overlay() {
	mkdir -p lower/etc upper work merged
	cold_file lower/appended 16
	cold_file lower/touched 8
	cold_file lower/read 4
	mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
}

test_a_copy_up_has_the_name_on_the_overlay() {
	mount_overlay
	amp trace 16 t -- sh -ec 'cd merged; read -r _ <read || printf 1 >>appended
		chmod 600 touched; printf 22 >new.tmp; mv new.tmp etc/new'
	assert_eq "$(used t write)" 'merged/appended=16385 merged/etc/new=2 merged/touched=8192'
	assert_eq "$(used t read)" 'merged/read=4096'
	assert_match " $PWD/merged/appended\$" "$(amp spill t)"
	assert_match ' to 9 pages ' "$(amp sim -lru -sizes 1 --under "$PWD/merged" t)"
	assert_eq "$(used t splice)" 'lower/appended=16384 lower/touched=8192' 'what was copied'
	umount merged
}

test_warm_finds_a_file_that_was_copied_up() {
	mount_overlay
	amp trace 16 t -- sh -ec 'printf 1 >>merged/appended; cat merged/appended >/dev/null'
	amp evict merged
	amp warm --trace t
	assert_match '^ *20.0 KiB +5 ' "$(amp incore merged/appended)"
	umount merged
}

# As in a container: its overlay is gone by the end, and was never in amp's namespace.
test_names_in_another_namespace() {
	mkdir -p lower upper work merged plain
	cold_file lower/appended 16
	amp trace 16 t -- unshare --mount sh -ec '
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
		printf 1 >>merged/appended; printf 22 >plain/a.tmp; mv plain/a.tmp plain/b'
	assert_eq "$(used t write)" 'merged/appended=16385 plain/b=2'
}
