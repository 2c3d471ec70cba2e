/* Values on their way into statements. */
#pragma once

#include "common/base/span.h"
#include "common/base/uuid.h"

/* A bound parameter. What it points to must last for the call. */
struct db_param {
    const char *data; /* NULL for SQL's NULL, or for a value held in `text` */
    size_t size;
    bool binary;
    char text[40];
};

struct db_param db_null(void);
struct db_param db_text(const char *text);    /* NULL gives NULL */
struct db_param db_binary(struct span bytes); /* bytea, or any type's binary form */
struct db_param db_int(int64_t number);
struct db_param db_double(double number);
struct db_param db_bool(bool flag);
struct db_param db_uuid(const struct uuid *id); /* NULL gives NULL */
struct db_param db_time(int64_t instant);       /* timestamptz; 0 gives NULL */
