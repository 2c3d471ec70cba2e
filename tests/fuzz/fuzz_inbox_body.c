/* What the inbox reads from outside: a body, an id in a header, and an API's rate limit. Whatever
 * the body, PostgreSQL can store the row; and json-c, a second parser, finds the same values. */
#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/json/scanner.h"
#include "common/rules/webhook_id.h"
#include "inbox/rules/arrival.h"
#include "inbox/rules/rate_limit.h"
#include "tests/fuzz/fuzz.h"

static void check_storable(const char *text)
{
    g_assert_true(!*text || name_check("", span_of_text(text), NULL));
}

static void compare_with_json_c(json_object *document, const char *pointer, const char *found)
{
    json_object *value = NULL;
    json_pointer_get(document, pointer, &value);
    if (json_object_is_type(value, json_type_string))
        g_assert_cmpstr(json_object_get_string(value), ==, found);
    else
        g_assert_true(!value == !*found);
}

static void try_body(struct span bytes, const char *text)
{
    g_autofree struct pointer *id = pointer_parse("/id", NULL);
    g_autofree struct pointer *type = pointer_parse("/a/1/type", NULL);
    g_autoptr(pointer_set_t) pointers = pointer_set_new();
    pointer_set_add(pointers, id);
    pointer_set_add(pointers, type);
    struct source source = {.id_pointer = id,
                            .type_pointer = type,
                            .ce_version_pointer = id,
                            .ce_source_pointer = type,
                            .pointers = pointers};
    struct arrival arrival;
    arrival_read(&arrival, &source, ORIGIN_WEBHOOK, bytes, (struct arrival_labels){0});
    g_assert_true(*arrival.id);
    check_storable(arrival.id);
    check_storable(arrival.type);
    check_storable(arrival.ce_source);
    check_storable(arrival.problem);
    if (*arrival.problem || strstr(text, "\\u0000")) /* json-c cuts a key there */
        return;
    if (*json_skip_lead(bytes).data != '{')
        return;
    json_tokener *tokener = json_tokener_new_ex((int)bytes.size + 1);
    g_autoptr(json_object) document = json_tokener_parse_ex(tokener, strchr(text, '{'), -1);
    json_tokener_free(tokener);
    g_assert_nonnull(document);
    if (!g_str_has_prefix(arrival.id, "body:"))
        compare_with_json_c(document, id->text, arrival.id);
    compare_with_json_c(document, type->text, arrival.type);
}

static void try_id(const char *text)
{
    g_autofree char *header = webhook_id_encode(text);
    g_autofree char *id = webhook_id_decode(header);
    g_assert_cmpstr(id, ==, name_check("", span_of_text(text), NULL) ? text : header);
    g_free(webhook_id_decode(text));
}

static void try_limit(const char *name, const char *text)
{
    g_autoptr(GHashTable) headers = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(headers, (char *)name, (char *)text);
    int64_t pause =
        rate_limit_pause(&(struct http_reply){.status = 429, .headers = headers}, DAY_MS);
    g_assert_true(pause >= SECOND_MS && pause <= HOUR_MS);
}

FUZZ
{
    try_body(bytes, text);
    try_id(text);
    try_limit("retry-after", text);
    try_limit("ratelimit", text);
}
