/* Schema Registry's framing of a record's value: a zero byte, the schema's id in four, and then the
 * data. No I/O. */
#pragma once

#include "common/base/span.h"

#include <stdint.h>

#define FRAMING_BYTES 5

/* False if the value is not framed. */
static inline bool framing_read(struct span value, uint32_t *schema_id)
{
    if (value.size < FRAMING_BYTES || value.data[0] != '\0')
        return false;
    memcpy(schema_id, value.data + 1, sizeof *schema_id);
    *schema_id = GUINT32_FROM_BE(*schema_id);
    return true;
}

/* For a value that nothing says is framed. Big-endian UTF-16 and UTF-32 start with a zero too, but
 * would have an id above any that a registry gives, or a brace for one and more zeros after it. */
static inline bool framing_is_likely(struct span value, uint32_t *schema_id)
{
    return framing_read(value, schema_id) && *schema_id > 0 && *schema_id < 1U << 24 &&
           *schema_id != '{' << 8 && *schema_id != 0xfeff00;
}
