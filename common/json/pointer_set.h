/* Reads the values at any number of JSON Pointers in one pass over a body. The cost follows the
 * body's size, and hardly the number of pointers. No I/O.
 *
 *     pointer_set_add(set, pointer);                   for each, in advance
 *     g_auto(json_body_t) body = json_body_of(bytes, set);
 *     struct json_value value = json_body_get(&body, pointer);
 */
#pragma once

#include "common/json/pointer.h"
#include "common/json/value.h"

typedef struct pointer_set pointer_set_t;

/* Once nothing more is added, threads can share it. */
struct pointer_set *pointer_set_new(void);
void pointer_set_free(struct pointer_set *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pointer_set_t, pointer_set_free)

/* Copies what it needs. NULL, or a pointer that is there already, adds nothing. */
void pointer_set_add(struct pointer_set *set, const struct pointer *pointer);

/* A body that is scanned when it is first asked about, and never again. For one thread. */
typedef struct json_body {
    struct span bytes;
    const struct pointer_set *wanted;

    /* Private. */
    struct json_value *values; /* by place in the set; NULL until the scan */
    GStringChunk *unescaped;
    GError *fault;
} json_body_t;

/* Borrows both, and the set must not change until the body is cleared. */
static inline struct json_body json_body_of(struct span bytes, const struct pointer_set *wanted)
{
    return (struct json_body){.bytes = bytes, .wanted = wanted};
}

/* The memory that its scan takes, apart from strings with escapes. */
size_t json_body_bytes(const struct json_body *body);

void json_body_clear(struct json_body *body);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(json_body_t, json_body_clear)

/* Fails, saying why, if the body is not JSON. */
MUST_CHECK bool json_body_check(struct json_body *body, GError **error);

/* JSON_ABSENT if nothing stands there, or the body is not JSON. Of two members with one name, the
 * later wins. The pointer must be in the set. The value is valid until the body is cleared. */
struct json_value json_body_get(struct json_body *body, const struct pointer *pointer);
