/* A field as people type it: the name of its flag, and its value as text. No I/O. */
#pragma once

#include "common/fields/field.h"

/* Leads from retryPolicy to retry-policy, and back. The caller frees each result. */
char *field_text_flag(const char *name);
char *field_text_name(const char *flag);

/* Reads a value of this form. A list has commas between its items. Whether the value is allowed is
 * the API's to say. An error reads on from the field's name. The caller frees the result. */
json_object *field_text_parse(enum field_form form, const char *text, GError **error);
