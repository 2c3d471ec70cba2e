/* The accounts and webhooks that a role holds in memory. No I/O. */
#pragma once

#include "common/fields/webhook.h"

struct account {
    GQueue webhooks;
    uint64_t revision; /* differs whenever they do */
    char id[];
};

struct catalog;
struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

/* What one read of the database found. */
struct catalog_update {
    bool is_whole;       /* whatever it does not list is gone */
    GPtrArray *accounts; /* ids */
    GPtrArray *webhooks; /* a deleted one needs only its id */
    GArray *unchanged;   /* the ids of webhooks that are as the catalog has them */
};

void catalog_update_init(struct catalog_update *update);
void catalog_update_clear(struct catalog_update *update); /* takes a cleared or zeroed one too */

/* Takes the reference, and keeps no second copy of what `known` has. It changes nothing in that
 * catalog, so another thread may be reading it. */
void catalog_update_add(struct catalog_update *update, const struct catalog *known,
                        struct webhook *webhook);

/* A deleted webhook is forgotten, so memory follows what exists. */
void catalog_apply(struct catalog *catalog, const struct catalog_update *update);

/* Differs whenever any account or webhook does. */
uint64_t catalog_revision(const struct catalog *catalog);

unsigned catalog_account_count(const struct catalog *catalog);

/* When the oldest ordered webhook that it has ever held was made; 0 if it has held none. */
int64_t catalog_ordered_since(const struct catalog *catalog);

/* Each gives NULL if there is none, and is borrowed until the next update. */
const struct account *catalog_account(const struct catalog *catalog, const char *id);
struct webhook *catalog_webhook(const struct catalog *catalog, const struct uuid *id);
