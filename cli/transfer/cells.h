/* A value as the text of a spreadsheet's cell, and back. No I/O. */
#pragma once

#include "common/fields/field.h"

/* Reads a cell that is not empty. Where `has_decimal_comma`, as in a file with semicolons, 1.000
 * may be a thousand. An error reads on from the column's name. The caller frees the result. */
json_object *cell_parse(enum field_form form, const char *text, bool has_decimal_comma,
                        GError **error);

/* Text that cell_parse() reads as `value`; empty for null. The caller frees it. */
char *cell_format(enum field_form form, json_object *value);

/* A spreadsheet runs a cell that starts with =, +, - or @, so such a one gets an apostrophe before
 * it. The second undoes the first. The caller frees each result. */
char *cell_guard(const char *text);
char *cell_unguard(const char *text);
