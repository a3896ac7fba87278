# SPDX-License-Identifier: BSD-3-Clause
# Servers whose clients wait, so that operations a second and their latency count.
# shellcheck disable=SC2154 # The trial sets $TRIAL_PARENT and $TRIAL_NOTES.
# shellcheck disable=SC2034 # And it reads trial[].

# keep_times: standard input has a line for each operation: its microseconds, and the one of its end.
keep_times() { cat >"$TRIAL_NOTES/times"; }

note_times() {
	local figures

	figures=$(sort -n "$TRIAL_NOTES/times" | awk '{ took[NR] = $1 }
		NR == 1 || $2 - $1 < first { first = $2 - $1 } $2 > last { last = $2 }
		END { printf "%.1f %d", NR * 1e6 / (last - first), took[int((NR * 99 + 99) / 100)] }')
	rm "$TRIAL_NOTES/times"
	trial[operations_per_second]=${figures% *} trial[p99_us]=${figures#* }
}

# LevelDB, in the proportions of cache_ext's experiments (Zussman et al., SOSP 2025).

LEVELDB_KEYS=$((12000000 / SCALE))
make_leveldb() { ycsb fill leveldb $LEVELDB_KEYS; }
make_shuffled() { ycsb fill-shuffled shuffled $LEVELDB_KEYS; }

# The warm-up fills the cache, and the rest replaces it once more.
ycsb_mix() { ycsb "$1" opened $LEVELDB_KEYS $((80000 / SCALE)) $((80000 / SCALE)) | keep_times; }

workload ycsb-c group=peers image=leveldb data=leveldb limit=274 fixed=6 programs='ycsb cat' \
	about='LevelDB, YCSB C: Zipf gets in 2,500'
run_ycsb_c() { ycsb_mix c; }
reset_ycsb_c() { link_tables leveldb opened ldb; }
inspect_ycsb_c() { note_times; }

workload ycsb-shuffled like=ycsb-c image=shuffled data=shuffled \
	about='The same, filled in random order, as by cache_ext'
reset_ycsb_shuffled() { link_tables shuffled opened ldb; }

workload ycsb-b like=ycsb-c about='YCSB B: 5% updates, filled in order'
run_ycsb_b() { ycsb_mix b; }

workload get-scan like=ycsb-c about='The same gets, beside scans of 10,000 keys'
run_get_scan() { ycsb_mix get-scan; }

# PostgreSQL beside a backup, and today's remedies.

# pgbench_lookups COUNT: transactions, each of which looks up 8 rows.
pgbench_lookups() {
	{
		printf '\\set %s random(1, :rows)\n' {a..h}
		echo 'SELECT sum(length(v)) FROM small WHERE id IN (:a, :b, :c, :d, :e, :f, :g, :h);'
	} | PGOPTIONS='-c enable_seqscan=off -c enable_bitmapscan=off' "$(postgres_folder)/pgbench" \
		"${POSTGRES_CLIENT[@]}" --no-vacuum --protocol prepared --random-seed 1 --file - \
		--define rows=$((32768 / SCALE)) --transactions "$1" --log --log-prefix "$TRIAL_NOTES/pgbench" \
		postgres 2>"$TRIAL_NOTES/said" || { cat "$TRIAL_NOTES/said" >&2; return 1; }
	awk '{ printf "%d %.0f\n", $3, $5 * 1e6 + $6 }' "$TRIAL_NOTES"/pgbench.* | keep_times
	rm "$TRIAL_NOTES"/pgbench.*
}

# lookups_during COMMAND...: it starts in a sibling cgroup, once the database is warm.
lookups_during() {
	local backup

	pgbench_lookups $((2000 / SCALE))
	in_child backup "$@" postgres/base files320 &
	backup=$!
	pgbench_lookups $((6000 / SCALE))
	wait "$backup"
}

workload postgres-backup group=peers goal=gain image=backed-up data='postgres files320' limit=80 \
	fixed=20 pressure=parent noisy=yes programs='setpriv tar awk cat' \
	about='PostgreSQL lookups in 33, while tar reads 500'
run_postgres_backup() { with_postgres lookups_during "${TAR[@]}"; }
preload_postgres_backup() { with_postgres pgbench_lookups 1; }
inspect_postgres_backup() { note_times; }

workload postgres-high like=postgres-backup goal= remedy=MemoryHigh=4M \
	about='The same backup with a memory.high of 4'
prime_postgres_high() {
	mkdir "$TRIAL_PARENT/backup"
	echo 4M >"$TRIAL_PARENT/backup/memory.high"
}

workload postgres-dontcache like=postgres-backup goal= remedy=RWF_DONTCACHE linux=7.3 \
	programs='setpriv awk cat find sort xargs read_uncached' about='The same backup with RWF_DONTCACHE'
run_postgres_dontcache() { with_postgres lookups_during read_folders_uncached; }

# A large program just above its heap.

# The runtime lies on the disk too, so that its pages compete for the cache.
make_java() {
	local javac

	javac=$(realpath "$(type -P javac)")
	mkdir -p java/{bin,lib}
	cp "${javac%c}" java/bin
	cp -rL "${javac%/bin/*}"/lib/{server,modules,jvm.cfg,tzdb.dat,*.so} java/lib
	cp -rL "${javac%/bin/*}/conf" java
	javac -Xlint:all -Werror -d java/classes "$REPO/scripts/workloads/programs/Service.java"
}

# With these its own memory stays near 55 MiB.
java_service() {
	java/bin/java -Xms32m -Xmx32m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
		-XX:ActiveProcessorCount=1 -XX:-UsePerfData -cp java/classes Service "$1" | keep_times
}

workload jvm group=peers image=java data=java limit=60 fixed=60 mapped=yes noisy=yes programs=cat \
	about='A Java web service of 55, in 60'
run_jvm() { java_service 200; }
preload_jvm() { java/bin/java -XX:-UsePerfData -version 2>&1; }
inspect_jvm() { note_times; }
