/* Lines of output, in which users' text cannot steer the terminal. */
#pragma once

#include "common/base/json.h"

/* Prints a document on one line of standard output, with every control character escaped. */
void print_json(json_object *value);

/* Prints one line on standard output, made printable. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints users' text of several lines on standard output, indented. */
void print_block(struct span text);
