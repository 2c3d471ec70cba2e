/* An Avro schema, as far as reading needs it. libavro is no use here: it drops logical types, so it
 * cannot tell a decimal from bytes, and a deeply nested record overflows its stack. No I/O. */
#pragma once

#include "common/base/error.h"

#define AVRO_MAX_DEPTH 256
#define AVRO_MAX_SCALE 1000

enum avro_kind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_RECORD,
    AVRO_ENUM,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_FIXED,
    AVRO_UNION,
};

/* What a logical type makes of the value beneath it. */
enum avro_meaning {
    AVRO_PLAIN,
    AVRO_DECIMAL,
    AVRO_UUID,
    AVRO_DATE,
    AVRO_TIME,
    AVRO_TIMESTAMP,
    AVRO_LOCAL_TIMESTAMP,
};

/* A record's field, an enum's symbol or a union's branch. */
struct avro_member {
    const char *quoted_name;
    const struct avro_type *type;
};

struct avro_type {
    enum avro_kind kind;
    enum avro_meaning meaning;
    int scale;   /* digits after the point, of a decimal or of a time's seconds */
    size_t size; /* of a fixed, in bytes; else the number of members */
    struct avro_member *members;
    const struct avro_type *items; /* of an array or a map */
};

typedef struct avro_schema avro_schema_t;

struct avro_schema *avro_schema_new(void);
void avro_schema_free(struct avro_schema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(avro_schema_t, avro_schema_free)

/* Reads a schema's JSON, which may name the types of those read before it. The result belongs to
 * `schema`, which is only fit to be freed after an error. */
const struct avro_type *avro_schema_read(struct avro_schema *schema, const char *text,
                                         GError **error);
