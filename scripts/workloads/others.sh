# SPDX-License-Identifier: BSD-3-Clause
# A training job's reads, and fio.

make_samples() {
	mkdir samples
	seq -f samples/%04.0f $((2000 / SCALE)) | xargs patterns fill 100
}

read_epochs() {
	/usr/bin/python3 -I - "$1" <<-'PYTHON'
		import os, random, sys

		names: list[str] = sorted(os.listdir("samples"))
		random.seed(1)
		for epoch in range(int(sys.argv[1])):
		    random.shuffle(names)
		    for name in names:
		        with open(os.path.join("samples", name), "rb") as sample:
		            sample.read()
	PYTHON
}

workload python group=programs goal=loop image=samples data=samples limit=140 fixed=5 \
	programs=/usr/bin/python3 about='Python: 10 shuffled epochs of 2,000 files, 195 in all'
run_python() { read_epochs 10; }
preload_python() { read_epochs 0; }
floor_python() { loop_floor $((200000 / SCALE)) 10 "$1"; }

# fio_reads DISTRIBUTION KIB
fio_reads() {
	fio --max-jobs=1 --name=reads --thread --readonly --filename=file96 --rw=randread --bs=4k \
		--invalidate=0 --norandommap --gtod_reduce=1 --random_distribution="$1" --io_size="$2k"
}

workload fio-zipf group=controls image=files data=file96 limit=32 fixed=16 programs=fio \
	about='fio: Zipf reads of 4 KiB in 96'
run_fio_zipf() { fio_reads zipf:0.9 $((300 * MIB)); }

workload fio-uniform like=fio-zipf limit=80 about='fio: uniform reads of 4 KiB in 96'
run_fio_uniform() { fio_reads random $((300 * MIB)); }
