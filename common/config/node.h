/* Reads typed values from a configuration file (file.h), knowing the place of each. The first
 * mistake is kept in the reader, and reading goes on with fallbacks, so callers check for one only
 * at the end. */
#pragma once

#include "common/base/json.h"
#include "common/selectors/filter.h"
#include "common/selectors/selector_text.h"

struct config_reader {
    GArray *memory; /* owns all that is returned here */
    GError *mistake;
};

struct node {
    struct config_reader *reader;
    json_object *value; /* NULL if it is absent or null */
    const char *place;  /* such as sources.shop.secrets[0] */
};

/* An empty `memory` for a reader. g_array_unref() frees all that it has come to own. */
GArray *config_memory_new(void);

/* Takes an object, or NULL, to free with the configuration, and returns it. */
void *node_keep_with(struct node node, void *object, GDestroyNotify free_object);
#define node_keep(node, block) node_keep_with(node, block, g_free)
#define node_new(node, type, count) ((type *)node_keep(node, g_new0(type, count)))

void node_fail(struct node node, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with the error's message, if there is one, and clears it. */
void node_fail_with(struct node node, GError **error);

/* Fails if the node is absent. Returns it. */
struct node node_required(struct node node);

/* The keys of an object, in the file's order. */
const char **node_keys(struct node object);

/* Fails unless the node is absent or an object with no keys but these. */
#define node_allow(node, ...) node_allow_keys(node, (const char *const[]){__VA_ARGS__, NULL})
void node_allow_keys(struct node object, const char *const *allowed);

struct node node_member(struct node object, const char *key);
size_t node_length(struct node array);
struct node node_item(struct node array, size_t index);

/* Each expands ${NAME} from the environment; a number or a flag may be such a string. */
const char *node_text(struct node node, const char *fallback);
const char **node_texts(struct node array);
double node_number(struct node node, double least, double most, double fallback);
int64_t node_integer(struct node node, int64_t least, int64_t most, int64_t fallback);
bool node_flag(struct node node);
int64_t node_duration(struct node node, int64_t fallback); /* seconds, or such as "10m" */

/* These give NULL for an absent node with a NULL fallback. */
const struct pointer *node_pointer(struct node node, const char *fallback);
const struct selector_text *node_selector_text(struct node node, const char *fallback,
                                               unsigned allowed_kinds);
const struct filter *node_filter(struct node node, unsigned allowed_kinds);

/* For a name that the file gives to something, such as a source. It may come to stand in URLs,
 * headers and metric labels, so it must be plain. */
void node_check_name(struct node node, const char *name);
