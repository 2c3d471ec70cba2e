/* What an import is to send, as a source gives it row by row, and the mistakes in it. No I/O. */
#pragma once

#include "common/base/json.h"

/* Where a row came from. */
struct origin {
    size_t order;
    char *name; /* such as "row 7" */
};

/* An item of POST /v1/import. It is held as text, which takes a tenth of the memory. */
struct plan_item {
    struct origin origin;
    char *account;
    char *name; /* a webhook's uid, or else its masked URL; NULL for an account */
    bool lacks_uid;
    bool is_bound; /* it lacks one, and has been given the id of a webhook with its URL */
    char *text;
};

typedef struct plan {
    json_object *overrides; /* NULL, or members that every webhook gets */
    const char *ignored;    /* as heading_is_ignored() takes it */
    const char *part;       /* what the source calls a column */
    GPtrArray *accounts;    /* of `struct plan_item`, once plan_finish() has run */
    GPtrArray *webhooks;    /* the same, in the source's order */
    GPtrArray *mistakes;
    GHashTable *drafts; /* by an account's id, its settings so far */
    GHashTable *names;  /* by an account and a webhook's name, its item */
} plan_t;

/* Takes `overrides`. */
struct plan *plan_new(json_object *overrides);
void plan_free(struct plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan_t, plan_free)

/* `row` has the names of headings.h, and null for an empty cell. With nothing for a webhook it is
 * an account alone. `if_new` is NULL, or members that only a new webhook gets. Both stay the
 * caller's. */
void plan_add_row(struct plan *plan, struct origin origin, json_object *row, json_object *if_new);
void plan_finish(struct plan *plan);

/* Has an item that lacks a uid change the webhook with this id. */
void plan_item_bind(struct plan_item *item, const char *id);

/* `column` is NULL for a mistake of the whole row. */
void plan_add_mistake(struct plan *plan, struct origin origin, const char *column,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);

#define PLAN_UNKNOWN_FIELD "is not one of `hookfleet fields`: rename it, or give it to --ignore"

/* Their texts in the source's order, without repeats. The caller frees them. */
GStrv plan_mistakes(struct plan *plan);
