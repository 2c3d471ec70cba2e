/* How Avro's numbers and bytes are written in JSON (docs/bridge.md). No I/O. */
#pragma once

#include "bridge/avro/schema.h"
#include "common/base/span.h"

#include <stdint.h>

#define AVRO_MAX_DECIMAL_BYTES 1024

/* An int or a long. A date or time that RFC 3339 cannot hold stays a number. */
void avro_spell_integer(GString *out, const struct avro_type *type, int64_t number);

/* A float or a double, in as few digits as read back the same. */
void avro_spell_real(GString *out, const struct avro_type *type, double number);

/* Bytes or a fixed. A decimal must have no more than AVRO_MAX_DECIMAL_BYTES. */
void avro_spell_bytes(GString *out, const struct avro_type *type, struct span bytes);
