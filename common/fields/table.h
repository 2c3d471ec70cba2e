/* What can be done with any struct that a table of fields describes. `object` is such a struct.
 * No I/O. */
#pragma once

#include "common/fields/field.h"

/* NULL if the table has no field of this name. */
const struct field *field_named(const struct field_table *table, const char *name);

bool field_is_settable(const struct field *field);

/* The role's bit in `read_by`; 0 if it holds no directory. */
enum field_reader field_reader_named(const char *role);

/* Read and set one value as stored text. The caller frees the text. */
char *field_get(const struct field *field, const void *object);
void field_set(const struct field *field, void *object, const char *stored);

bool field_differs(const struct field *field, const void *a, const void *b);
bool fields_differ(const struct field_table *table, const void *a, const void *b);

/* Sets the value that a request gives, or the default for null. An error reads on from the field's
 * name. */
MUST_CHECK bool field_apply(const struct field *field, void *object, json_object *given,
                            GError **error);

/* Stored text as the API shows it. The caller frees the result. */
json_object *field_show(const struct field *field, const char *stored);

void fields_set_defaults(const struct field_table *table, void *object);
void fields_copy(const struct field_table *table, const void *from, void *to);

/* Frees what the members own. */
void fields_clear(const struct field_table *table, void *object);

/* Adds the fields to `out`, with no secret among them. */
void fields_show(const struct field_table *table, const void *object, json_object *out);
