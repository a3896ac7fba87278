# SPDX-License-Identifier: BSD-3-Clause
# shellcheck disable=SC2034 # definition[] is the table of workloads.
# Seeded mixes, which nobody chose. A mix is one to three phases of one to three streams of
# tools/tests/programs/streams.c. A stream may go on into the next phase, or give way to another.
# Each of the EXTRAS joins a third of the mixes.

MIX_COUNT=100
declare -gA EXTRAS=([swap]=1 [slab]=3 [processes]=9 [mappings]=27)
# In MiB: from an eighth of the limit to three times it.
POOL_SIZES=(8 16 24 32 48 64 80 96 128 192)

make_pool() {
	local size

	mkdir pool
	for size in "${POOL_SIZES[@]}"; do patterns fill $((size * MIB)) "pool/$size"; done
}

# has_extra SEED NAME. By the seed's digits in base 3, so that every combination occurs.
has_extra() {
	(($1 / EXTRAS[$2] % 3 == 2))
}

# draw CHOICE...: sets $drawn. Not by $RANDOM, whose sequence depends on the version of bash.
draw() {
	local choices=("$@")

	lot=$(((lot * 1103515245 + 12345) % 2 ** 31))
	drawn=${choices[(lot >> 16) % $#]}
}

# draw_stream PLACE: sets $drawn to an argument of streams.
draw_stream() {
	local kind size record

	draw loop loop scan skewed uniform drifting temporary
	kind=$drawn
	case $kind in
	scan) draw "${POOL_SIZES[@]:5}" ;;
	temporary) draw "${POOL_SIZES[@]:0:6}" ;;
	*) draw "${POOL_SIZES[@]:0:9}" ;;
	esac
	size=$drawn
	draw 4 16 64
	record=$drawn
	draw 2 3 4 6
	case $kind in
	loop) drawn=loop,pool/$size,$((drawn * size * MIB)),128 ;;
	scan) drawn=loop,pool/$size,$((size * MIB)),128 ;;
	temporary) drawn=temporary,temporary$1,$((size * MIB)),128 ;;
	*) drawn=$kind,pool/$size,$((drawn * 16 * MIB)),$record ;;
	esac
}

# plan_mix SEED: prints a line for each phase: its layout, then its streams.
plan_mix() {
	local lot=$(($1 * 2654435761 % 2 ** 31)) drawn layout phases count place streams=() starts=''

	! has_extra "$1" processes || starts=" starting,true,$((256 / SCALE)),1"
	draw one_cgroup new_cgroup siblings
	layout=$drawn
	draw 1 2 2 3
	for ((phases = drawn; phases > 0; phases--)); do
		draw 1 2 2 3 3
		count=$drawn
		for ((place = 0; place < count; place++)); do
			draw stays goes
			[[ $drawn == goes || ! -v streams[place] ]] || continue
			draw_stream $place
			! has_extra "$1" mappings || [[ $place == 1 || $drawn == temporary* ]] || drawn=mapped-$drawn
			streams[place]=$drawn
		done
		echo "$layout ${streams[*]:0:count}$starts"
	done
}

# The layouts, each of SEED STREAM...
phase_in_one_cgroup() { streams "$@"; }
phase_in_new_cgroup() { as_job streams "$@"; }
phase_in_siblings() {
	local stream job jobs=()

	for stream in "${@:2}"; do
		in_child "sibling${#jobs[@]}" streams "$1" "$stream" &
		jobs+=($!)
	done
	for job in "${jobs[@]}"; do wait "$job"; done
}

# play_mix SEED
play_mix() {
	local phase seed=$(($1 * 10))

	! has_extra "$1" slab || patterns dead-dentries $((16 * MIB))
	! has_extra "$1" swap || start_server anonymous pool/24
	while read -ra phase; do
		! has_extra "$1" swap || serve $((8 * MIB))
		"phase_in_${phase[0]}" $((++seed)) "${phase[@]:1}"
	done <<<"$(plan_mix "$1")"
	! has_extra "$1" swap || stop_server
}

for ((mix = 1; mix <= MIX_COUNT; mix++)); do
	workload mix-$mix group=mixes image=pool data=pool limit=64 fixed=1 programs='streams patterns true' \
		about="The mix of seed $mix"
	! has_extra $mix swap || definition["mix-$mix.swap"]=yes
	! has_extra $mix mappings || definition["mix-$mix.mapped"]=yes
	eval "run_mix_$mix() { play_mix $mix; }"
done
