# SPDX-License-Identifier: BSD-3-Clause
# What has to follow the size of a page.
# vm: --arch arm64-64k

# shellcheck source=../../support/tracing.sh
. "$REPO/tools/tests/support/tracing.sh"

test_a_sample_stands_for_as_many_bytes_as_with_small_pages() {
	assert_eq "$(getconf PAGESIZE)" 65536
	amp load auto >/dev/null
	assert_match '^sample: 2$' "$(</proc/amp_partitions)"
	amp load off >/dev/null
}

test_a_trace_counts_in_pages_of_4_kib() {
	cold_file scanned 1024
	amp trace -q -e cache t -- known_io scanned scan 131072 2
	assert_eq "$(tally t scanned read), $(bytes_of t scanned fetch)" '16 2097152 256, 1048576'
	assert_eq "$(query t 'name == "scanned" { print c["context"] }' | sort -u)" "$(context_of t scan)"
}

test_cached_bytes_are_counted() {
	cold_file file 1024
	amp warm file >/dev/null
	amp incore --json file >counted
	assert_json counted '.page_size == 65536' '.total.resident_bytes == 1048576'
}
