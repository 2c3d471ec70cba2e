/* Checks a filter's JSON, and makes its tree. Each node joins the tree before it is filled, so a
 * mistake leaves only the root to free. */
#include "common/json/document.h"
#include "common/selectors/filter.h"
#include "common/selectors/filter_tree.h"

#include <stdlib.h>

#define KIND(kind) (1U << (kind))
#define ORDERED (KIND(JSON_NUMBER) | KIND(JSON_STRING))
#define PLAIN (ORDERED | KIND(JSON_BOOLEAN) | KIND(JSON_NULL))
#define PLAIN_WORDS "a string, a number, true, false or null"

static const struct test_form {
    const char *name;
    enum filter_kind kind;
    unsigned operand_kinds;
    const char *operand_words;
} test_forms[] = {
    {"eq", FILTER_EQ, PLAIN, PLAIN_WORDS},
    {"ne", FILTER_NE, PLAIN, PLAIN_WORDS},
    {"in", FILTER_IN, PLAIN, PLAIN_WORDS},
    {"prefix", FILTER_PREFIX, KIND(JSON_STRING), "a string"},
    {"exists", FILTER_EXISTS, KIND(JSON_BOOLEAN), "true or false"},
    {"gt", FILTER_GT, ORDERED, "a number or a string"},
    {"gte", FILTER_GTE, ORDERED, "a number or a string"},
    {"lt", FILTER_LT, ORDERED, "a number or a string"},
    {"lte", FILTER_LTE, ORDERED, "a number or a string"},
};

struct filter_reader {
    const char *name;
    unsigned allowed_kinds;
    unsigned test_count;
    GError **error;
};

static bool refuse(struct filter_reader *reader, const char *place, const char *problem)
{
    return error_set(reader->error, ERROR_INVALID, "%s %s", place, problem);
}

static struct filter *add_part(struct filter *whole, enum filter_kind kind)
{
    struct filter *part = g_new(struct filter, 1);
    *part = (struct filter){.kind = kind};
    whole->parts = g_renew(struct filter *, whole->parts, whole->count + 1);
    whole->parts[whole->count++] = part;
    return part;
}

static enum json_kind kind_of(json_object *value)
{
    static const enum json_kind kinds[] = {
        [json_type_null] = JSON_NULL,     [json_type_boolean] = JSON_BOOLEAN,
        [json_type_double] = JSON_NUMBER, [json_type_int] = JSON_NUMBER,
        [json_type_object] = JSON_OBJECT, [json_type_array] = JSON_ARRAY,
        [json_type_string] = JSON_STRING,
    };
    return kinds[json_object_get_type(value)];
}

static size_t item_count(json_object *value)
{
    return kind_of(value) == JSON_ARRAY ? json_object_array_length(value) : 0;
}

static bool add_operand(struct filter_reader *reader, struct filter *test,
                        const struct test_form *form, json_object *value, const char *place)
{
    enum json_kind kind = kind_of(value);
    if (!(form->operand_kinds & KIND(kind)))
        return error_set(reader->error, ERROR_INVALID, "%s must be %s%s", place,
                         form->operand_words,
                         kind == JSON_ARRAY ? "; for one of several, write {\"in\": [...]}" : "");
    if (!test->selector->pointer && kind != JSON_STRING && test->kind != FILTER_EXISTS)
        return error_set(reader->error, ERROR_INVALID, "%s must be a string, as %s always is",
                         place, test->selector->text);
    struct span text = kind == JSON_STRING ? span_of(json_object_get_string(value),
                                                     json_object_get_string_len(value))
                                           : span_of_text(json_text(value));
    text.data = g_memdup2(text.data, text.size + 1);
    test->operands[test->count++] = (struct operand){kind, text};
    return true;
}

static bool add_operands(struct filter_reader *reader, struct filter *test,
                         const struct test_form *form, json_object *list, const char *place)
{
    if (!item_count(list))
        return refuse(reader, place, "must be a list of one or more values");
    for (size_t i = 0; i < item_count(list); i++) {
        g_autofree char *inner = json_place_of_item(place, i);
        if (!add_operand(reader, test, form, json_object_array_get_idx(list, i), inner))
            return false;
    }
    qsort(test->operands, test->count, sizeof *test->operands, operand_compare);
    return true;
}

static const struct test_form *form_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(test_forms); i++) {
        if (strcmp(name, test_forms[i].name) == 0)
            return &test_forms[i];
    }
    return NULL;
}

/* `selector` has been checked. */
static bool add_test(struct filter_reader *reader, struct filter *whole, const char *selector,
                     const struct test_form *form, json_object *value, const char *place)
{
    if (!form)
        return refuse(reader, place,
                      "is no test; the tests are eq, ne, in, prefix, exists, gt, gte, lt and lte");
    if (++reader->test_count > FILTER_MAX_TESTS)
        return refuse(reader, reader->name,
                      "has more than " G_STRINGIFY(FILTER_MAX_TESTS) " tests");
    struct filter *test = add_part(whole, form->kind);
    test->selector = selector_parse(selector, reader->allowed_kinds, NULL);
    test->operands = g_new(struct operand, MAX(item_count(value), 1));
    return (form->kind == FILTER_IN ? add_operands : add_operand)(reader, test, form, value, place);
}

static bool add_tests(struct filter_reader *reader, struct filter *whole, const char *selector,
                      json_object *tests, const char *place)
{
    if (kind_of(tests) != JSON_OBJECT)
        return add_test(reader, whole, selector, form_named("eq"), tests, place);
    if (json_object_object_length(tests) == 0)
        return refuse(reader, place, "has no test, such as {\"exists\": true}");
    json_object_object_foreach(tests, name, value)
    {
        g_autofree char *inner = json_place_of_member(place, name);
        if (!add_test(reader, whole, selector, form_named(name), value, inner))
            return false;
    }
    return true;
}

static bool fill_all(struct filter_reader *reader, struct filter *all, json_object *object,
                     const char *place, int depth);

static bool fill_list(struct filter_reader *reader, struct filter *whole, json_object *list,
                      const char *place, int depth)
{
    if (!item_count(list))
        return refuse(reader, place, "must be a list of one or more filters");
    for (size_t i = 0; i < item_count(list); i++) {
        g_autofree char *inner = json_place_of_item(place, i);
        if (!fill_all(reader, add_part(whole, FILTER_ALL), json_object_array_get_idx(list, i),
                      inner, depth))
            return false;
    }
    return true;
}

static bool add_member(struct filter_reader *reader, struct filter *all, const char *key,
                       json_object *value, const char *place, int depth)
{
    g_autofree char *inner = json_place_of_member(place, key);
    if (strcmp(key, "any") == 0)
        return fill_list(reader, add_part(all, FILTER_ANY), value, inner, depth + 1);
    if (strcmp(key, "all") == 0)
        return fill_list(reader, add_part(all, FILTER_ALL), value, inner, depth + 1);
    if (strcmp(key, "not") == 0)
        return fill_all(reader, add_part(add_part(all, FILTER_NOT), FILTER_ALL), value, inner,
                        depth + 1);
    g_autoptr(GError) mistake = NULL;
    g_autoptr(selector_t) selector = selector_parse(key, reader->allowed_kinds, &mistake);
    return selector ? add_tests(reader, all, key, value, inner)
                    : refuse(reader, place, mistake->message);
}

static bool fill_all(struct filter_reader *reader, struct filter *all, json_object *object,
                     const char *place, int depth)
{
    if (depth > FILTER_MAX_DEPTH)
        return refuse(reader, place, "is nested more than " G_STRINGIFY(FILTER_MAX_DEPTH) " deep");
    if (kind_of(object) != JSON_OBJECT)
        return refuse(reader, place, "must be an object, such as {\"/data/region\": \"eu\"}");
    if (depth > 0 && json_object_object_length(object) == 0)
        return refuse(reader, place, "has no test");
    json_object_object_foreach(object, key, value)
    {
        if (!add_member(reader, all, key, value, place, depth))
            return false;
    }
    return true;
}

struct filter *filter_new(json_object *value, const char *name, unsigned allowed_kinds,
                          GError **error)
{
    struct filter_reader reader = {name, allowed_kinds, 0, error};
    struct filter *filter = g_new0(struct filter, 1);
    bool ok =
        strlen(json_text(value)) <= FILTER_MAX_BYTES
            ? fill_all(&reader, filter, value, name, 0)
            : refuse(&reader, name, "is over the limit of " G_STRINGIFY(FILTER_MAX_BYTES) " bytes");
    if (!ok)
        g_clear_pointer(&filter, filter_free);
    return filter;
}
