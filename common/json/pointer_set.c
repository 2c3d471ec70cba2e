/* The pointers form a tree of places. A scan enters only the objects and arrays that have a place
 * below them, and notes the value at each place that it passes. */
#include "common/json/pointer_set.h"

#define INDEX_DIGITS 20

struct place {
    struct span step;
    size_t number;
    GTree *below;        /* places by step; NULL if there are none */
    size_t items_wanted; /* of an array here: one more than the highest step that is a number */
};

struct pointer_set {
    struct place root;
    size_t place_count;
};

static int step_compare(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    const struct span *a = left;
    const struct span *b = right;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return memcmp(a->data, b->data, a->size);
}

static struct place *place_below(const struct place *place, struct span step)
{
    return place->below ? g_tree_lookup(place->below, &step) : NULL;
}

static void place_free(void *data)
{
    struct place *place = data;
    g_clear_pointer(&place->below, g_tree_unref);
    g_free((char *)place->step.data);
    g_free(place);
}

struct pointer_set *pointer_set_new(void)
{
    struct pointer_set *set = g_new(struct pointer_set, 1);
    *set = (struct pointer_set){.place_count = 1};
    return set;
}

void pointer_set_free(struct pointer_set *set)
{
    if (set)
        g_clear_pointer(&set->root.below, g_tree_unref);
    g_free(set);
}

static struct place *place_add(struct pointer_set *set, struct place *above, const char *step)
{
    struct place *place = g_new(struct place, 1);
    *place = (struct place){.step = span_of_text(g_strdup(step)), .number = set->place_count++};
    if (!above->below)
        above->below = g_tree_new_full(step_compare, NULL, NULL, place_free);
    g_tree_insert(above->below, &place->step, place);
    guint64 index = 0;
    if (g_ascii_string_to_unsigned(step, 10, 0, G_MAXUINT32, &index, NULL))
        above->items_wanted = MAX(above->items_wanted, index + 1);
    return place;
}

void pointer_set_add(struct pointer_set *set, const struct pointer *pointer)
{
    struct place *place = &set->root;
    for (size_t i = 0; pointer && i < pointer->depth; i++) {
        struct place *next = place_below(place, span_of_text(pointer->steps[i]));
        place = next ? next : place_add(set, place, pointer->steps[i]);
    }
}

/* An object or array that is being read. */
struct level {
    const struct place *place; /* NULL if nothing in it is wanted */
    bool is_array;
    size_t item_count;
};

struct reading {
    struct json_body *body;
    const struct place *after_key;
    struct level levels[POINTER_MAX_DEPTH + 1]; /* by depth */
};

static const struct place *place_of_value(struct reading *reading, size_t depth)
{
    if (depth == 0)
        return &reading->body->wanted->root;
    struct level *around = &reading->levels[depth - 1];
    if (!around->is_array)
        return reading->after_key;
    size_t index = around->item_count++;
    if (index >= around->place->items_wanted)
        return NULL;
    char step[INDEX_DIGITS + 1];
    return place_below(around->place, span_of(step, g_snprintf(step, sizeof step, "%zu", index)));
}

/* A token's text lasts only for its visit. */
static struct span keep_text(struct json_body *body, const struct json_token *token)
{
    struct span text = token->text;
    if (token->kind != JSON_STRING)
        return token->source;
    if (text.size + 2 == token->source.size) /* an escape would have made it shorter */
        return span_of(token->source.data + 1, text.size);
    if (!body->unescaped)
        body->unescaped = g_string_chunk_new(256);
    return span_of(g_string_chunk_insert_len(body->unescaped, text.data, (gssize)text.size),
                   text.size);
}

static enum json_step take_value(struct reading *reading, const struct json_token *token)
{
    const struct place *place = place_of_value(reading, token->depth);
    reading->levels[token->depth] = (struct level){place, token->kind == JSON_ARRAY, 0};
    if (place)
        reading->body->values[place->number] =
            (struct json_value){token->kind, token->source, keep_text(reading->body, token)};
    return place && place->below ? JSON_GO_ON : JSON_SKIP;
}

static void take_end(struct reading *reading, const struct json_token *token)
{
    const struct place *place = reading->levels[token->depth].place;
    if (!place)
        return;
    struct json_value *value = &reading->body->values[place->number];
    value->source.size = token->source.data + 1 - value->source.data;
    value->text = value->source;
}

static enum json_step visit(void *context, const struct json_token *token)
{
    struct reading *reading = context;
    if (token->kind == JSON_KEY)
        reading->after_key = place_below(reading->levels[token->depth - 1].place, token->text);
    else if (token->kind == JSON_END)
        take_end(reading, token);
    else
        return take_value(reading, token);
    return JSON_GO_ON;
}

bool json_body_check(struct json_body *body, GError **error)
{
    if (!body->values) {
        body->values = g_new0(struct json_value, body->wanted->place_count);
        struct json_fault fault;
        if (!json_scan(body->bytes, JSON_ANY_DEPTH, visit, &(struct reading){.body = body}, &fault))
            json_fault_report(&fault, &body->fault);
    }
    return !body->fault || error_set(error, ERROR_INVALID, "%s", body->fault->message);
}

struct json_value json_body_get(struct json_body *body, const struct pointer *pointer)
{
    if (!json_body_check(body, NULL))
        return (struct json_value){0};
    const struct place *place = &body->wanted->root;
    struct json_value value = body->values[0];
    for (size_t i = 0; i < pointer->depth; i++) {
        place = place_below(place, span_of_text(pointer->steps[i]));
        g_assert(place != NULL);
        struct json_value inner = body->values[place->number];
        /* What stands before its container was found in an earlier member of the same name. */
        bool is_inside = value.kind && inner.kind && inner.source.data > value.source.data;
        value = is_inside ? inner : (struct json_value){0};
    }
    return value;
}

size_t json_body_bytes(const struct json_body *body)
{
    return body->wanted ? body->wanted->place_count * sizeof *body->values : 0;
}

void json_body_clear(struct json_body *body)
{
    g_clear_pointer(&body->values, g_free);
    g_clear_pointer(&body->unescaped, g_string_chunk_free);
    g_clear_error(&body->fault);
}
