# SPDX-License-Identifier: BSD-3-Clause
# The host adds up the work of all boots as it is reported, so that a killed guest counts too.

readonly PAGES_PER_MIB=256
declare -A work=() this_boot=()

# count_work add|peak|since-boot NAME AMOUNT
count_work() {
	local before=${work[$2]:-0}

	case $1 in
	add) work[$2]=$((before + $3)) ;;
	peak) work[$2]=$(($3 > before ? $3 : before)) ;;
	since-boot) work[$2]=$((before + $3 - ${this_boot[$2]:-0})) this_boot[$2]=$3 ;;
	esac
}

# mib_of NAME, which counts pages.
mib_of() {
	echo $((${work[$1]:-0} / PAGES_PER_MIB))
}

print_summary() {
	local name

	echo "checked_mib: $((${work[checked_bytes]:-0} >> 20))"
	echo "reclaimed_mib: $(mib_of pgsteal_file)"
	echo "demoted_mib: $(mib_of demoted_pages)"
	echo "peak_partition_pages: ${work[partition_pages]:-0}"
	for name in evicted_pages moved_pages cgroups_made cgroups_removed; do
		echo "$name: ${work[$name]:-0}"
	done
	for name in "${!work[@]}"; do
		case $name in
		checked_bytes | pgsteal_file | *_pages | cgroups_*) ;;
		*) echo "$name=${work[$name]}" ;;
		esac
	done | sort | xargs echo events:
}
