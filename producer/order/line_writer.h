/* Writes ordered deliveries into history and into their lines, within one transaction and in
 * bounded memory. Blocks. */
#pragma once

#include "common/db/db.h"
#include "common/rules/delivery.h"

typedef struct line_writer line_writer_t;
struct line_writer *line_writer_new(struct db *db);
void line_writer_free(struct line_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_writer_t, line_writer_free)

struct lined {
    const delivery_t *delivery;
    int64_t line;
    const char *ending; /* NULL, or the reason for which it goes only into history */
    bool has_own_body;  /* which is not the event's, and so is stored here */
};

/* Copies all of it. */
MUST_CHECK bool line_writer_add(struct line_writer *writer, const struct lined *lined,
                                GError **error);
MUST_CHECK bool line_writer_finish(struct line_writer *writer, GError **error);
