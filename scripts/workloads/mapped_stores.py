# SPDX-License-Identifier: BSD-3-Clause
"""The Python programs of readahead.sh. Usage: mapped_stores.py STEP PATH COUNT"""

import os
import random
import sys

IMAGE_BYTES = 224 * 224 * 3
VALUE_BYTES = 1000
# A prime, which scatters the popular keys.
SCATTER = 7919


def epochs(path: str, count: int) -> None:
    import numpy

    rows = os.path.getsize(path) // IMAGE_BYTES
    images = numpy.memmap(path, dtype=numpy.uint8, mode="r", shape=(rows, IMAGE_BYTES))
    order = list(range(rows))
    for _ in range(count):
        random.shuffle(order)
        for row in order:
            numpy.array(images[row])


def key_of(number: int) -> bytes:
    return number.to_bytes(8, "big")


def fill_lmdb(path: str, count: int) -> None:
    import lmdb  # type: ignore

    with lmdb.open(path, map_size=1 << 30) as store, store.begin(write=True) as batch:
        for number in range(count):
            batch.put(key_of(number), random.randbytes(VALUE_BYTES), append=True)


def get_lmdb(path: str, count: int) -> None:
    import lmdb

    with lmdb.open(path, readonly=True, lock=False) as store, store.begin() as snapshot:
        keys = store.stat()["entries"]
        for _ in range(count):
            if not snapshot.get(key_of(int(random.random() ** 3 * keys) * SCATTER % keys)):
                sys.exit("a key is missing")


random.seed(1)
{"epochs": epochs, "fill-lmdb": fill_lmdb, "get-lmdb": get_lmdb}[sys.argv[1]](
    sys.argv[2], int(sys.argv[3]))
