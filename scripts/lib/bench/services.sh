# SPDX-License-Identifier: BSD-3-Clause
# PostgreSQL as a service beside a backup from a timer, with no limit but the guest's RAM.

# shellcheck source=../workloads.sh
. "$REPO/scripts/lib/workloads.sh"

# The kernel, systemd and the programs take the fixed part, which no scale shrinks.
readonly FIXED_RAM_MIB=96 SCALED_RAM_MIB=160
readonly WARM_MIB=96 BACKUP_MIB=768
# The lookups keep step with the backup, so that each run does the same work on any host.
readonly STEPS=96 LOOKUPS_PER_STEP=96 LOOKUPS_BEFORE=32768
readonly UNITS=/etc/systemd/system PACE=/run/pace SECRET_FILE=/sys/module/amp/parameters/secret
declare -gA trial=()

services_ram() {
	echo $((FIXED_RAM_MIB + SCALED_RAM_MIB / SCALE))
}

# In the current folder. A row of the table takes 1 KiB.
make_services_data() {
	make_postgres
	echo 'CREATE UNIQUE INDEX ON large (id)' |
		as_owner postgres --single -F -D postgres -c exit_on_error=on -c log_checkpoints=off \
			postgres >/dev/null
	mkdir files
	head -c $((BACKUP_MIB * MIB))K /dev/urandom | split -b 1M - files/
}

install_units() {
	sed "s|@BINDIR@|$REPO/build/bin|" "$REPO/tools/dist/amp.service" >$UNITS/amp.service
	cat >$UNITS/postgresql.service <<-END
		[Service]
		Type=notify
		User=$(stat -c %u postgres)
		ExecStart=$(postgres_folder)/postgres -D "$PWD/postgres" -c jit=off -c enable_seqscan=off \\
		 -c enable_bitmapscan=off
		KillSignal=SIGINT
	END
	# Into /dev/null, tar would read nothing. Its checkpoints count records of 64 KiB.
	cat >$UNITS/backup.service <<-END
		[Service]
		Type=oneshot
		ExecStart=tar -cf /dev/zero -b 128 -C "$PWD" --checkpoint=$((BACKUP_MIB * MIB / 64 / STEPS)) \\
		 "--checkpoint-action=exec=echo step >$PACE/asked; read -r line <$PACE/done" files
		ExecStopPost=sh -c 'echo \$\$SERVICE_RESULT >$PACE/asked'
	END
	printf '%s\n' '[Timer]' OnActiveSec=0 AccuracySec=1ms >$UNITS/backup.timer
	systemctl daemon-reload
}

# ask SQL: waits for the answer, a single line.
ask() {
	echo "$1" >&"${CLIENT[1]}"
	read -r _ <&"${CLIENT[0]}"
}

# look_up COUNT
look_up() {
	ask "SELECT sum((SELECT length(v) FROM large WHERE id = key)) FROM (
		SELECT ceil(random() * $((WARM_MIB * MIB)))::int AS key
		FROM generate_series(1, $(($1 / SCALE)))) AS keys;"
}

# Prints KiB and requests read by the database; then the same by all, and written by all.
disk_counts() {
	awk -F '[ =]' '{ kib += $3 / 1024; requests += $7 } END { printf "%d %d ", kib, requests }' \
		/sys/fs/cgroup/system.slice/postgresql.service/io.stat
	awk '{ printf "%d %d %d %d\n", $3 / 2, $1, $7 / 2, $5 }' /sys/block/vda/stat
}

look_up_during_backup() {
	local word asked finished

	mkdir -p $PACE
	mkfifo $PACE/{asked,done}
	exec {asked}<>$PACE/asked {finished}<>$PACE/done
	systemctl start backup.timer
	while read -r word <&"$asked" && [[ $word == step ]]; do
		look_up "$LOOKUPS_PER_STEP"
		echo >&"$finished"
	done
	exec {asked}>&- {finished}>&-
	rm -r $PACE
	[[ $word == success ]] || { echo "the backup failed: $word" >&2; return 1; }
}

# services_trial stock|auto classic|mglru: fills trial[] with the counts during the backup.
# It starts from an empty cache, in the data's folder, which must be on /dev/vda.
services_trial() {
	local before after key place=0

	[[ -e /run/vm/start-systemd ]] || { echo "this runs only in scripts/vm --systemd" >&2; return 1; }
	install_units
	sync
	echo 1 >/proc/sys/vm/drop_caches
	if [[ $2 == mglru ]]; then echo y; else echo n; fi >/sys/kernel/mm/lru_gen/enabled
	[[ ! -e /proc/amp_partitions ]] || echo "${SECRET:-1}" >$SECRET_FILE
	[[ $1 == stock ]] || { systemctl start amp && systemctl -q is-active amp; } ||
		{ echo "amp.service does not start" >&2; return 1; }
	systemctl start postgresql
	coproc CLIENT { as_owner psql -qXtA -v ON_ERROR_STOP=1 -h /tmp -U bench postgres; }
	ask 'SELECT setseed(0);'
	# Random lookups alone would leave some pages unread, and count them against the backup.
	ask "SELECT sum(length(v)) FROM large WHERE id <= $((WARM_MIB * MIB));"
	look_up "$LOOKUPS_BEFORE"

	read -ra before < <(disk_counts)
	look_up_during_backup
	read -ra after < <(disk_counts)
	for key in victim_read_kib victim_requests read_kib requests written_kib write_requests; do
		# shellcheck disable=SC2034 # For the caller.
		trial[$key]=$((after[place] - before[place]))
		place=$((place + 1))
	done
	echo '\q' >&"${CLIENT[1]}"
	wait
	systemctl stop backup.timer postgresql amp
}
