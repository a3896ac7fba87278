# SPDX-License-Identifier: BSD-3-Clause
# A backup beside data that others need, and today's remedies for it.

make_files320() { mkdir files320 && patterns fill "$MIB" files320/{000..319}; }

# Given /dev/null, tar would read nothing.
TAR=(tar --sort=name -cf /dev/zero)

# note_kept_percent FILE...: how much of them is still cached.
note_kept_percent() {
	local pages

	pages=$(patterns resident "$@")
	# shellcheck disable=SC2034 # The trial's record.
	trial['kept_percent']=$((100 * ${pages% *} / ${pages#* }))
}

workload hot-set group=backups image=files data=files320 limit=64 programs='patterns tar' \
	about='tar reads 320, and in it a hot set of 32 that has outlived other work'
run_hot_set() {
	patterns loop 3 files320/*0
	patterns repeat-each 2 files320/*[12]
	patterns loop 1 files320/*0
	"${TAR[@]}" files320
}
inspect_hot_set() { note_kept_percent "$DATA"/files320/*0; }

workload hot-set-alone like=hot-set about='The same, the hot set read 4 times and nothing else'
run_hot_set_alone() { patterns loop 4 files320/*0 && "${TAR[@]}" files320; }

workload hot-set-once like=hot-set about='The same, the set read only once'
run_hot_set_once() { patterns loop 1 files320/*0 && "${TAR[@]}" files320; }

# beside_database COMMAND...: it starts once the database is warm.
beside_database() {
	local round backup

	for round in 1 2; do sqlite_lookups "$round"; done | query_sqlite
	"$@" sqlite files160 &
	backup=$!
	for round in {3..8}; do sqlite_lookups "$round"; done | query_sqlite
	wait "$backup"
}

in_small_cgroup() {
	mkdir "$TRIAL_PARENT/backup"
	echo 4M >"$TRIAL_PARENT/backup/memory.max"
	echo "$BASHPID" >"$TRIAL_PARENT/backup/cgroup.procs"
	"$@"
}

workload backup group=backups goal=gain image=sqlite data='sqlite files160' limit=64 fixed=4 \
	noisy=yes programs='sqlite3 tar' about='tar reads 324 beside SQLite lookups in 47 of them'
run_backup() { beside_database "${TAR[@]}"; }

workload backup-nocache like=backup goal= about='The same backup under nocache'
run_backup_nocache() { beside_database nocache "${TAR[@]}"; }
preload_backup_nocache() { nocache true; }

workload backup-cgroup like=backup goal= about='The same backup in a cgroup of 4'
run_backup_cgroup() { beside_database in_small_cgroup "${TAR[@]}"; }

read_folders_uncached() {
	find "$@" -type f | sort | xargs read_uncached
}

workload backup-dontcache like=backup goal= linux=7.3 programs='sqlite3 find sort xargs read_uncached' \
	about='The same backup with RWF_DONTCACHE'
run_backup_dontcache() { beside_database read_folders_uncached; }
