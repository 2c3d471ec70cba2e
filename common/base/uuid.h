/* Version 7 UUIDs: 48 bits of time, then bits that are random or derived. */
#pragma once

#include "common/base/span.h"

#include <glib.h>
#include <stdint.h>

struct uuid {
    uint8_t bytes[16];
};

struct uuid_text {
    char text[37];
};

struct uuid uuid_random(int64_t instant);

/* The same instant and seed always give the same id. Stored ids depend on this: never change it. */
struct uuid uuid_derive(int64_t instant, struct span seed);

/* Makes the ids of one instant sort by the low 24 bits of `rank`. 50 bits stay as they were. Stored
 * ids depend on this too. */
struct uuid uuid_ranked(struct uuid id, uint64_t rank);

/* The lowest id of an instant, as a bound for ranges. */
struct uuid uuid_floor(int64_t instant);

int64_t uuid_instant(const struct uuid *id);

/* Reads 16 bytes; false for any other size. */
bool uuid_from_bytes(struct span bytes, struct uuid *id);

/* Reads the hyphenated form, in either case. */
bool uuid_parse(const char *text, struct uuid *id);
struct uuid_text uuid_format(const struct uuid *id);

/* For a GHashTable keyed by `struct uuid *`. */
guint uuid_hash(gconstpointer id);
gboolean uuid_equal(gconstpointer a, gconstpointer b);
