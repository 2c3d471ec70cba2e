/* Tables for people. Every cell is made printable, so users' text cannot steer the terminal. */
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

struct column {
    const char *title;
    const char *key;
};

/* Prints an array of objects as a table, or `if_none`. `columns` ends with a NULL title. */
void print_rows(json_object *rows, const struct column *columns, const char *if_none);

/* Prints an object's members, one a line, leaving out those that are null. */
void print_members(json_object *object);
