/* Output for people. Every cell is made printable, so users' text cannot steer the terminal. */
#pragma once

#include "common/base/json.h"

struct table;

/* `titles` ends with NULL. A table without titles gives its number of columns as empty ones. */
struct table *table_new(const char *const *titles);

/* Each fills the next cell, left to right. Absent text is shown as a dash. */
void table_add(struct table *table, const char *text);
void table_add_number(struct table *table, int64_t number);

/* Prints in aligned columns on standard output, and frees the table. */
void table_print(struct table *table);

/* Prints a document on one line of standard output, with every control character escaped. */
void print_json(json_object *value);

/* Prints one line on standard output, made printable. */
void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints users' text of several lines on standard output, indented. */
void print_block(struct span text);

struct column {
    const char *title;
    const char *key;
};

/* Prints an array of objects as a table, or `if_none`. `columns` ends with a NULL title. */
void print_rows(json_object *rows, const struct column *columns, const char *if_none);

/* Prints an object's members, one a line, leaving out those that are null. */
void print_members(json_object *object);

/* Adds `key` if the bytes are absent or UTF-8, else `key`Base64. */
void json_set_bytes(json_object *object, const char *key, struct span bytes);
