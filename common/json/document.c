#include "common/json/document.h"

#include "common/json/value.h"

#define SHOWN_KEY_CHARACTERS 24

struct building {
    json_object *root;
    json_object *open[JSON_DOCUMENT_MAX_DEPTH + 1]; /* by depth */
    char *key;                                      /* of the value that comes next */
    char *problem;
};

static json_object *number_of(struct span source)
{
    g_autofree char *text = g_strndup(source.data, source.size);
    gint64 integer = 0;
    if (strcmp(text, "-0") != 0 &&
        g_ascii_string_to_signed(text, 10, -INT64_MAX, INT64_MAX, &integer, NULL))
        return json_object_new_int64(integer);
    return json_object_new_double_s(g_ascii_strtod(text, NULL), text);
}

static json_object *value_of(const struct json_token *token)
{
    switch (token->kind) {
    case JSON_BOOLEAN:
        return json_object_new_boolean(*token->source.data == 't');
    case JSON_NUMBER:
        return number_of(token->source);
    case JSON_STRING:
        return json_new_string(token->text);
    case JSON_OBJECT:
        return json_object_new_object();
    case JSON_ARRAY:
        return json_object_new_array_ext(1);
    default:
        return NULL;
    }
}

static enum json_step take_key(struct building *building, const struct json_token *token)
{
    g_free(building->key);
    building->key = g_utf8_make_valid(token->text.data, (gssize)token->text.size);
    if (memchr(token->text.data, '\0', token->text.size)) {
        building->problem = g_strdup("the name of a member holds a NUL");
    } else if (json_object_object_get_ex(building->open[token->depth - 1], building->key, NULL)) {
        glong length = MIN(g_utf8_strlen(building->key, -1), SHOWN_KEY_CHARACTERS);
        g_autofree char *shown = g_utf8_substring(building->key, 0, length);
        building->problem = g_strdup_printf("\"%s\" is given twice", shown);
    }
    return building->problem ? JSON_STOP : JSON_GO_ON;
}

static enum json_step take_token(void *context, const struct json_token *token)
{
    struct building *building = context;
    if (token->kind == JSON_END)
        return JSON_GO_ON;
    if (token->kind == JSON_KEY)
        return take_key(building, token);
    json_object *value = building->open[token->depth] = value_of(token);
    if (token->depth == 0)
        building->root = value;
    else if (json_object_is_type(building->open[token->depth - 1], json_type_array))
        json_object_array_add(building->open[token->depth - 1], value);
    else
        json_object_object_add(building->open[token->depth - 1], building->key, value);
    return JSON_GO_ON;
}

bool json_document_read(struct span text, json_object **value, struct json_fault *fault)
{
    struct building building = {0};
    bool ok = json_scan(text, JSON_DOCUMENT_MAX_DEPTH, take_token, &building, fault);
    if (building.problem)
        g_strlcpy(fault->detail, building.problem, sizeof fault->detail);
    if (!ok)
        g_clear_pointer(&building.root, json_object_put);
    g_free(building.key);
    g_free(building.problem);
    *value = building.root;
    return ok;
}

bool json_document_parse(struct span text, const char *name, json_object **value, GError **error)
{
    struct json_fault fault;
    if (json_document_read(text, value, &fault))
        return true;
    if (fault.kind == JSON_STOPPED)
        return error_set(error, ERROR_INVALID, "in %s, %s", name, fault.detail);
    if (fault.kind == JSON_TOO_DEEP)
        return error_set(error, ERROR_INVALID, "%s is nested too deeply", name);
    return error_set(error, ERROR_INVALID, "%s is not valid JSON near byte %zu", name, fault.byte);
}

json_object *json_document_of(const char *text)
{
    json_object *value = NULL;
    struct json_fault fault;
    return text && json_document_read(span_of_text(text), &value, &fault) ? value : NULL;
}

char *json_place_of_member(const char *place, const char *key)
{
    if (g_ascii_isalpha(*key) && !key[strspn(key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
        return g_strconcat(place, ".", key, NULL);
    g_autoptr(json_object) quoted = json_string_of(span_of_text(key));
    return g_strconcat(place, "[", json_text(quoted), "]", NULL);
}

char *json_place_of_item(const char *place, size_t index)
{
    return g_strdup_printf("%s[%zu]", place, index);
}
