/* What a commit says beyond its offset: which later records are finished too. It travels as the
 * commit's metadata, so a partition's next owner repeats only what was unfinished. No I/O.
 *
 * The stored form is "1:" and the base64 of varints: the offset; the mark, less the offset; how far
 * reading has got, less the mark; then for each run, twice its distance from the end of the one
 * before, plus one if its length follows. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#include <stdint.h>

/* Brokers refuse more than 4,096 bytes, and a landmark (position.h) follows. */
#define CHECKPOINT_MAX_TEXT 4000

struct offset_run {
    int64_t first;
    int64_t end; /* one past the last */
};

struct checkpoint {
    int64_t offset;     /* the lowest that is unfinished */
    int64_t mark;       /* everything below it is finished, but for `unfinished` */
    int64_t read_to;    /* the next to be read; the partition's end less this is the true lag */
    GArray *unfinished; /* of struct offset_run, rising, apart and below the mark */
};

/* If the runs do not all fit, the mark is lowered to the first one left out. The caller frees the
 * text. */
char *checkpoint_encode(const struct checkpoint *checkpoint);

/* Reads the metadata of a commit at `offset`. Metadata that is absent, damaged or made for another
 * offset gives a checkpoint that claims nothing beyond `offset`. Call checkpoint_clear() after. */
struct checkpoint checkpoint_decode(int64_t offset, struct span metadata);

/* Has it claim nothing from `offset` on. */
void checkpoint_cut(struct checkpoint *checkpoint, int64_t offset);

void checkpoint_clear(struct checkpoint *checkpoint);
