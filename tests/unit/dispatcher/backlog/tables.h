/* The backlog's tables in memory, for simulations. They answer a round as PostgreSQL does through
 * dispatcher/backlog/store.h. */
#pragma once

#include "dispatcher/backlog/round.h"

struct tables;
struct tables *tables_new(void);
void tables_free(struct tables *tables);

/* An id that holds a number, and that number. */
struct uuid numbered_id(int64_t number);
int64_t id_number(const struct uuid *id);

/* False if a row has that key already. The record is borrowed, and never read. */
bool tables_insert(struct tables *tables, struct uuid webhook, struct row_key key,
                   int64_t waiting_since, struct span record);

/* `seen` is the caller's snapshot: zero it to begin with. */
void tables_run(struct tables *tables, struct round *round, uint64_t *seen);

guint tables_rows(const struct tables *tables);
