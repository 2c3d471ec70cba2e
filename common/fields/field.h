/* One row of a table of fields, such as the webhook's in webhook.c.
 *
 * A value has three forms, and its type (types.h) leads from each to the next:
 *
 *     JSON in the API  -- check -->  stored text  -- load -->   member of a struct
 *                      <-- show --                <-- store --
 *
 * Stored text is what goes to and comes from PostgreSQL. Defaults are written in it, and values are
 * copied and compared through it. NULL stands for JSON's null and for SQL's. */
#pragma once

#include "common/base/json.h"

struct field;

/* What kind of JSON a value is, and so how it is written in a flag or a cell. */
enum field_form {
    FORM_TEXT,
    FORM_FLAG,
    FORM_INTEGER,
    FORM_NUMBER,
    FORM_TIME,
    FORM_LIST,
    FORM_OBJECT,
    FORM_JSON, /* any value */
};

/* The caller frees what each function returns. */
struct field_type {
    enum field_form form;
    size_t size; /* of the member */

    /* Never given null. An error reads on from the field's name. NULL if no request can set it. */
    char *(*check)(const struct field *field, json_object *given, GError **error);
    json_object *(*show)(const char *stored);

    /* Frees what the member held, so NULL clears it. It takes whatever a later release stored. */
    void (*load)(const struct field *field, const char *stored, void *member);
    char *(*store)(const struct field *field, const void *member);

    /* SQL, if a cast is not enough. @ is the column in the first, and the text in the second. */
    const char *select_sql;
    const char *write_sql;
};

enum field_trait {
    FIELD_REQUIRED = 1 << 0,
    FIELD_READ_ONLY = 1 << 1,   /* no request sets it */
    FIELD_WRITE_ONLY = 1 << 2,  /* no answer shows it, masked or not */
    FIELD_SECRET = 1 << 3,      /* sealed at rest, and its type masks what it shows */
    FIELD_BY_DATABASE = 1 << 4, /* PostgreSQL sets it */
};

/* The roles that hold a directory. */
enum field_reader {
    BY_PRODUCER = 1 << 0,
    BY_DISPATCHER = 1 << 1,
    BY_BOTH = BY_PRODUCER | BY_DISPATCHER,
};

struct field_choice {
    const char *name;
    const char *since; /* as a field's, for this value alone */
};

/* Where a member is. */
struct field_place {
    size_t part; /* 0, or the offset of a pointer to the struct that holds the member */
    size_t offset;
    size_t size;
};

#define PLACE_IN(part, type, member) \
    { \
        part, offsetof(type, member), sizeof(((type *)NULL)->member) \
    }

struct field {
    const char *name;   /* in JSON, from which the flag is made; NULL if the API does not have it */
    const char *column; /* NULL if it has none of its own */
    const struct field_type *type;
    struct field_place place;
    unsigned traits;
    unsigned read_by; /* to the other roles it is zero, and costs no memory */

    /* The first version that honours it, if an older one would do harm by ignoring it. Any value
     * but the default is then 409 while an older API, or an older role in `read_by`, is running. */
    const char *since;

    const char *fallback; /* the default, as stored text */
    double least;         /* the type says what these two bound */
    double most;
    const struct field_choice *choices; /* by the enum's value; ends with a NULL name */

    const char *placeholder; /* these two are for --help */
    const char *help;
};

struct field_table {
    const char *noun; /* such as "webhook" */
    const struct field *fields;
    size_t count;
};

#define FOR_EACH_FIELD(each, table) \
    for (const struct field *(each) = (table)->fields; (each) < (table)->fields + (table)->count; \
         (each)++)
