# SPDX-License-Identifier: BSD-3-Clause
# What amp cold and amp warm do with AMP's tracer.

# shellcheck source=../support/cold.sh
. "$REPO/tools/tests/support/cold.sh"

test_the_tracer_finds_exactly_the_commands_files() {
	check_discovery tracer
	assert_fails grep '/amp$' list
}

test_fanotify_stands_in_while_the_tracer_is_busy() {
	make_file input 4
	amp trace 1 busy -- amp cold --json --cold-only -- sh -c ': <input' >report
	assert_json report '.discovery == "fanotify"' 'any(.files[]; .path | endswith("/input"))'
}

test_warm_loads_exactly_the_pages_that_were_read() {
	make_file data 1000
	make_file gone 1
	ln data link
	amp evict data
	amp trace 1 start -- sh -c 'dd if=data bs=4K skip=100 count=40; cat gone
		dd if=link bs=1000 skip=2048 count=5; echo written >log' >/dev/null
	rm gone
	amp evict data log
	amp warm --trace start.dat 2>errors
	assert_match 'skipped 1 traced file' "$(<errors)"
	amp incore --json --ranges data log >report
	assert_json report '.files[1].resident_pages == 0' \
		'.files[0].ranges == [{first_page: 100, pages: 40}, {first_page: 500, pages: 2}]'
}

readonly PYTHON_START=(/usr/bin/python3 -I -S -B -c 'import json')

# A root with Python and the modules that it needs. Byte code counts only beside its source.
install_python() {
	amp cold -n 0 --save list -- "${PYTHON_START[@]}"
	mkdir -p root/usr/{lib,lib64}
	ln -s usr/{lib,lib64} root
	{
		printf '%s\n' /usr/bin/python3 /usr/lib/python3*/os.py
		ldd /usr/bin/python3 | grep -o '/[^ ]*'
		sed -nE '\|^/usr/lib/python| { p; s|__pycache__/([^.]*)\..*|\1.py|p; }' list
	} | sort -u | xargs cp --parents --dereference --preserve=timestamps --target-directory root
}

# As after a boot: inodes and directories go too.
make_cold() {
	sync
	echo 3 >/proc/sys/vm/drop_caches
}

kib_of_a_start() {
	local before

	before=$(kib_read vda)
	chroot root "${PYTHON_START[@]}"
	echo $(($(kib_read vda) - before))
}

test_warm_from_a_trace_spares_python_nine_tenths_of_its_reads() {
	local cold warmed

	install_python
	amp trace 4 /tmp/python -- chroot root "${PYTHON_START[@]}"
	make_cold
	cold=$(kib_of_a_start)
	make_cold
	amp warm --trace /tmp/python.dat
	warmed=$(kib_of_a_start)
	echo "cold: $cold KiB; after amp warm: $warmed KiB"
	assert_le 3000 "$cold" "KiB of a cold start"
	assert_le "$warmed" $((cold / 10)) "KiB after amp warm"
}
