/* Turns a value in Avro's binary encoding into JSON, by the schema that it was written with. No
 * I/O. */
#pragma once

#include "bridge/avro/schema.h"
#include "common/base/span.h"

/* More than a body may hold, since the body may be only a part of it. */
#define AVRO_MAX_JSON ((size_t)4 * 1024 * 1024)

/* Fails unless `bytes` are exactly one value of the type. */
MUST_CHECK bool avro_to_json(const struct avro_type *type, struct span bytes, GString *out,
                             GError **error);
