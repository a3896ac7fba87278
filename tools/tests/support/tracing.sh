# SPDX-License-Identifier: BSD-3-Clause
# What the guest tests of amp trace and amp top share.

# Programs on 9p are read anew for each process, which costs seconds and names.
if [[ ! -d /scratch/bin ]]; then
	mkdir /scratch/bin
	cp -a "$REPO"/build/bin/* "$REPO/build/programs/known_io" /scratch/bin
fi
PATH=/scratch/bin:$PATH

# cold_file NAME KIB: on disk, and not in the cache.
cold_file() {
	dd if=/dev/zero of="$1" bs=1K count=0 seek="$2" status=none
	dd if=/dev/zero of="$1" bs="$2K" count=1 oflag=direct conv=notrunc,fsync status=none
}

# tracer_status KEY
tracer_status() {
	local key value

	while IFS=': ' read -r key value; do
		[[ $key != "$1" ]] || echo "$value"
	done </proc/tracectl
}

# await COMMAND...: until it succeeds. What runs in the background ends with the test.
await() {
	local deadline=$((SECONDS + 120))

	trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || true; wait' EXIT
	until "$@"; do
		((SECONDS < deadline)) || fail "this never held: $*"
		sleep 0.1
	done
}

# The bytes that the tracer and the profile hold.
held_memory() {
	awk '$1 == "memory" && $2 ~ /^(trace_|counters)/ { sub(/current=/, "", $3); sum += $3 }
		END { print sum }' /proc/amp_partitions
}

# query TRACE AWK_PROGRAM: over the events, whose columns are c["NAME"]; "name" is the
# last part of the path.
query() {
	[[ $1.csv -nt $1.dat ]] || amp dump --csv "$1" >"$1.csv"
	awk -F, 'NR == 1 { split($0, names); next }
		{ for (i in names) c[names[i]] = $i; name = c["path"]; sub(/.*\//, "", name) }'"$2" "$1.csv"
}

# tally TRACE FILE OP: "CALLS BYTES MISSED_PAGES"
tally() {
	query "$1" 'name == "'"$2"'" && c["op"] == "'"$3"'" {
		calls += !c["continued"]; bytes += c["size"]
		if (c["result"] == "miss") missed += c["pages"]
	}
	END { print calls + 0, bytes + 0, missed + 0 }'
}

# bytes_of TRACE FILE OP [CAUSE]
bytes_of() {
	query "$1" 'name == "'"$2"'" && c["op"] == "'"$3"'" && c["cause"] ~ /^'"${4-}"'/ {
		bytes += c["size"]
	}
	END { print bytes + 0 }'
}

# context_of TRACE FUNCTION: the context that has this frame.
context_of() {
	awk -v wanted="$2" '$1 == "context" { id = $2 } $1 ~ "^" wanted "($|\\.)" { last = id }
		END { print last }' "$1.bt"
}
