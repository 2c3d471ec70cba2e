#include "common/config/node.h"

#include "common/base/clock.h"

#include <math.h>

#define LONGEST_SECONDS (3650.0 * 24 * 3600)
#define VARIABLE_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define PLAIN_NAME_BYTES 64

struct kept {
    void *object;
    GDestroyNotify free;
};

static void kept_clear(void *data)
{
    const struct kept *kept = data;
    kept->free(kept->object);
}

GArray *config_memory_new(void)
{
    GArray *memory = g_array_new(FALSE, FALSE, sizeof(struct kept));
    g_array_set_clear_func(memory, kept_clear);
    return memory;
}

void *node_keep_with(struct node node, void *object, GDestroyNotify free_object)
{
    if (object)
        g_array_append_vals(node.reader->memory, &(struct kept){object, free_object}, 1);
    return object;
}

void node_fail(struct node node, const char *format, ...)
{
    if (node.reader->mistake)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    error_report(&node.reader->mistake, ERROR_INVALID, "%s%s%s", node.place,
                 *node.place ? ": " : "", message);
}

void node_fail_with(struct node node, GError **error)
{
    if (*error)
        node_fail(node, "%s", (*error)->message);
    g_clear_error(error);
}

struct node node_required(struct node node)
{
    if (!node.value)
        node_fail(node, "is required");
    return node;
}

static bool is_a(struct node node, json_type type, const char *name)
{
    if (node.value && !json_object_is_type(node.value, type))
        node_fail(node, "must be %s", name);
    return json_object_is_type(node.value, type);
}

const char **node_keys(struct node object)
{
    if (!is_a(object, json_type_object, "an object"))
        return node_new(object, const char *, 1);
    const char **keys = node_new(object, const char *, json_object_object_length(object.value) + 1);
    size_t count = 0;
    struct json_object_iter each;
    json_object_object_foreachC(object.value, each)
    {
        keys[count++] = node_keep(object, g_strdup(each.key));
    }
    return keys;
}

void node_allow_keys(struct node object, const char *const *allowed)
{
    for (const char **key = node_keys(object); *key; key++) {
        if (g_strv_contains(allowed, *key))
            continue;
        g_autofree char *list = g_strjoinv(", ", (char **)allowed);
        node_fail(node_member(object, *key), "is not a known key; here they are %s", list);
    }
}

struct node node_member(struct node object, const char *key)
{
    char *place = g_strconcat(object.place, *object.place ? "." : "", key, NULL);
    return (struct node){object.reader, json_object_object_get(object.value, key),
                         node_keep(object, place)};
}

size_t node_length(struct node array)
{
    return is_a(array, json_type_array, "a list") ? json_object_array_length(array.value) : 0;
}

struct node node_item(struct node array, size_t index)
{
    char *place = node_keep(array, g_strdup_printf("%s[%zu]", array.place, index));
    return node_required(
        (struct node){array.reader, json_object_array_get_idx(array.value, index), place});
}

/* Appends the variable that is named at `name`, and returns what follows its closing brace. */
static const char *append_variable(struct node node, GString *out, const char *name)
{
    size_t size = strspn(name, VARIABLE_CHARACTERS);
    if (size == 0 || name[size] != '}') {
        node_fail(node, "expected ${NAME}; write $${ for the characters themselves");
        return name;
    }
    g_autofree char *variable = g_strndup(name, size);
    g_autofree char *value = g_strdup(g_getenv(variable));
    /* A value made from a file often ends with a line break. */
    if (!value || !*g_strstrip(value))
        node_fail(node, "the environment variable %s is not set", variable);
    else if (!g_utf8_validate(value, -1, NULL))
        node_fail(node, "the environment variable %s is not UTF-8", variable);
    else
        g_string_append(out, value);
    return name + size + 1;
}

const char *node_text(struct node node, const char *fallback)
{
    if (!is_a(node, json_type_string, "a string"))
        return fallback;
    const char *text = json_object_get_string(node.value);
    if (!*text)
        node_fail(node, "is empty");
    if (!g_utf8_validate_len(text, json_object_get_string_len(node.value), NULL))
        node_fail(node, "holds a NUL or a broken escape");
    GString *out = g_string_new(NULL);
    while (*text) {
        if (g_str_has_prefix(text, "$${")) {
            g_string_append(out, "${");
            text += 3;
        } else if (g_str_has_prefix(text, "${")) {
            text = append_variable(node, out, text + 2);
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return node_keep(node, g_string_free(out, FALSE));
}

const char **node_texts(struct node array)
{
    size_t count = node_length(array);
    const char **texts = node_new(array, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        texts[i] = node_text(node_item(array, i), "");
    return texts;
}

/* A scalar as text, whether or not it stands in quotes. */
static const char *spelling(struct node node)
{
    return json_object_is_type(node.value, json_type_string) ? node_text(node, "")
                                                             : json_text(node.value);
}

double node_number(struct node node, double least, double most, double fallback)
{
    if (!node.value)
        return fallback;
    char *end = NULL;
    double number = g_ascii_strtod(spelling(node), &end);
    if (!*end && number >= least && number <= most)
        return number;
    node_fail(node, "must be a number from %.10g to %.10g", least, most);
    return fallback;
}

int64_t node_integer(struct node node, int64_t least, int64_t most, int64_t fallback)
{
    double number = node_number(node, (double)least, (double)most, (double)fallback);
    if (number != floor(number))
        node_fail(node, "must be a whole number");
    return (int64_t)number;
}

bool node_flag(struct node node)
{
    const char *text = node.value ? spelling(node) : "false";
    if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0)
        node_fail(node, "must be true or false");
    return strcmp(text, "true") == 0;
}

int64_t node_duration(struct node node, int64_t fallback)
{
    if (!node.value)
        return fallback;
    const char *text = spelling(node);
    if (!text[strspn(text, G_CSET_DIGITS ".")])
        return llround(node_number(node, 0.001, LONGEST_SECONDS, 0) * SECOND_MS);
    g_autoptr(GError) error = NULL;
    int64_t duration = fallback;
    if (!duration_parse(text, &duration, &error))
        node_fail_with(node, &error);
    return duration;
}

const struct pointer *node_pointer(struct node node, const char *fallback)
{
    const char *text = node_text(node, fallback);
    g_autoptr(GError) error = NULL;
    struct pointer *pointer = text ? node_keep(node, pointer_parse(text, &error)) : NULL;
    node_fail_with(node, &error);
    return pointer;
}

const struct selector_text *node_selector_text(struct node node, const char *fallback,
                                               unsigned allowed_kinds)
{
    const char *text = node_text(node, fallback);
    g_autoptr(GError) error = NULL;
    struct selector_text *parsed =
        text ? selector_text_parse(text, SINGLE_BRACES, allowed_kinds, &error) : NULL;
    node_fail_with(node, &error);
    return node_keep_with(node, parsed, (GDestroyNotify)selector_text_free);
}

const struct filter *node_filter(struct node node, unsigned allowed_kinds)
{
    if (!node.value || node.reader->mistake)
        return NULL;
    struct filter *filter =
        filter_new(node.value, node.place, allowed_kinds, &node.reader->mistake);
    return node_keep_with(node, filter, (GDestroyNotify)filter_free);
}

void node_check_name(struct node node, const char *name)
{
    size_t size = strspn(name, VARIABLE_CHARACTERS "-.");
    if (!g_ascii_isalnum(*name) || name[size] || size > PLAIN_NAME_BYTES)
        node_fail(node,
                  "a name is up to %d letters, digits, dots, hyphens and underscores, "
                  "and starts with a letter or digit",
                  PLAIN_NAME_BYTES);
}
