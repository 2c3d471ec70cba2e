#include "bridge/avro/schema.h"

#include "common/base/json.h"
#include "common/json/value.h"

#define UUID_BYTES 16

struct avro_schema {
    GPtrArray *memory;
    GHashTable *named; /* full name -> type */
};

static const char *const kind_names[AVRO_UNION] = {"null",   "boolean", "int",    "long",   "float",
                                                   "double", "bytes",   "string", "record", "enum",
                                                   "array",  "map",     "fixed"};

static const struct {
    const char *name;
    enum avro_kind beneath;
    enum avro_meaning meaning;
    int scale;
} logical_types[] = {
    {"decimal", AVRO_BYTES, AVRO_DECIMAL, 0},
    {"decimal", AVRO_FIXED, AVRO_DECIMAL, 0},
    {"uuid", AVRO_FIXED, AVRO_UUID, 0},
    {"date", AVRO_INT, AVRO_DATE, 0},
    {"time-millis", AVRO_INT, AVRO_TIME, 3},
    {"time-micros", AVRO_LONG, AVRO_TIME, 6},
    {"timestamp-millis", AVRO_LONG, AVRO_TIMESTAMP, 3},
    {"timestamp-micros", AVRO_LONG, AVRO_TIMESTAMP, 6},
    {"timestamp-nanos", AVRO_LONG, AVRO_TIMESTAMP, 9},
    {"local-timestamp-millis", AVRO_LONG, AVRO_LOCAL_TIMESTAMP, 3},
    {"local-timestamp-micros", AVRO_LONG, AVRO_LOCAL_TIMESTAMP, 6},
    {"local-timestamp-nanos", AVRO_LONG, AVRO_LOCAL_TIMESTAMP, 9},
};

/* `space` is the namespace around the place that is being read. */
struct schema_place {
    struct avro_schema *schema;
    const char *space;
    GError **error;
};

static const struct avro_type *read_type(struct schema_place place, json_object *node);

struct avro_schema *avro_schema_new(void)
{
    struct avro_schema *schema = g_new(struct avro_schema, 1);
    *schema = (struct avro_schema){g_ptr_array_new_with_free_func(g_free),
                                   g_hash_table_new(g_str_hash, g_str_equal)};
    return schema;
}

void avro_schema_free(struct avro_schema *schema)
{
    if (!schema)
        return;
    g_hash_table_unref(schema->named);
    g_ptr_array_unref(schema->memory);
    g_free(schema);
}

static void *keep(struct schema_place place, void *block)
{
    g_ptr_array_add(place.schema->memory, block);
    return block;
}

static json_object *member_of(json_object *node, const char *key, json_type type)
{
    json_object *member = json_object_object_get(node, key);
    return json_object_is_type(member, type) ? member : NULL;
}

static const char *text_of(json_object *node, const char *key)
{
    return json_object_get_string(member_of(node, key, json_type_string));
}

static bool lacks(struct schema_place place, const char *what)
{
    return error_set(place.error, ERROR_INVALID, "a type lacks %s", what);
}

static char *full_name(const char *space, const char *name)
{
    return strchr(name, '.') || !*space ? g_strdup(name) : g_strconcat(space, ".", name, NULL);
}

/* Also moves `place` into the type's namespace. */
static bool define(struct schema_place *place, json_object *node, struct avro_type *type)
{
    const char *name = text_of(node, "name");
    if (!name)
        return lacks(*place, "its name");
    char *full = keep(*place, full_name(text_of(node, "namespace") ?: place->space, name));
    g_hash_table_replace(place->schema->named, full, type);
    const char *dot = strrchr(full, '.');
    place->space = dot ? keep(*place, g_strndup(full, dot - full)) : "";
    return true;
}

static const struct avro_type *look_up(struct schema_place place, const char *name)
{
    g_autofree char *full = full_name(place.space, name);
    const struct avro_type *type = g_hash_table_lookup(place.schema->named, full)
                                       ?: g_hash_table_lookup(place.schema->named, name);
    if (!type)
        error_report(place.error, ERROR_INVALID, "the type \"%.100s\" is not defined", name);
    return type;
}

static bool read_member(struct schema_place place, enum avro_kind kind, json_object *node,
                        struct avro_member *member)
{
    if (kind == AVRO_UNION)
        return (member->type = read_type(place, node)) != NULL;
    json_object *name = kind == AVRO_ENUM ? node : json_object_object_get(node, "name");
    if (!json_object_is_type(name, json_type_string))
        return lacks(place, "the name of a field or a symbol");
    GString *quoted = g_string_new(NULL);
    json_append_string(quoted, span_of_text(json_object_get_string(name)));
    member->quoted_name = keep(place, g_string_free(quoted, FALSE));
    return kind == AVRO_ENUM ||
           (member->type = read_type(place, json_object_object_get(node, "type"))) != NULL;
}

static bool read_members(struct schema_place place, json_object *list, struct avro_type *type)
{
    if (!list)
        return lacks(place, "its fields or symbols");
    type->size = json_object_array_length(list);
    type->members = keep(place, g_new0(struct avro_member, type->size));
    for (size_t i = 0; i < type->size; i++) {
        if (!read_member(place, type->kind, json_object_array_get_idx(list, i), &type->members[i]))
            return false;
    }
    return true;
}

static bool read_parts(struct schema_place place, json_object *node, struct avro_type *type)
{
    switch (type->kind) {
    case AVRO_UNION:
        return read_members(place, node, type);
    case AVRO_RECORD:
    case AVRO_ENUM: {
        const char *key = type->kind == AVRO_ENUM ? "symbols" : "fields";
        return define(&place, node, type) &&
               read_members(place, member_of(node, key, json_type_array), type);
    }
    case AVRO_ARRAY:
    case AVRO_MAP: {
        const char *key = type->kind == AVRO_MAP ? "values" : "items";
        return (type->items = read_type(place, json_object_object_get(node, key))) != NULL;
    }
    case AVRO_FIXED: {
        json_object *size = member_of(node, "size", json_type_int);
        type->size = (size_t)json_object_get_int(size);
        return size && json_object_get_int(size) >= 0 ? define(&place, node, type)
                                                      : lacks(place, "its size");
    }
    default:
        return true;
    }
}

/* Avro has a reader ignore a logical type that it does not know, or that does not fit. */
static void read_meaning(json_object *node, struct avro_type *type)
{
    const char *name = text_of(node, "logicalType");
    for (size_t i = 0; name && i < G_N_ELEMENTS(logical_types); i++) {
        if (logical_types[i].beneath == type->kind && strcmp(logical_types[i].name, name) == 0) {
            type->meaning = logical_types[i].meaning;
            type->scale = logical_types[i].scale;
        }
    }
    if (type->meaning == AVRO_DECIMAL)
        type->scale = json_object_get_int(json_object_object_get(node, "scale"));
    if (type->scale < 0 || type->scale > AVRO_MAX_SCALE ||
        (type->meaning == AVRO_UUID && type->size != UUID_BYTES))
        type->meaning = AVRO_PLAIN;
}

static const struct avro_type *read_type(struct schema_place place, json_object *node)
{
    bool is_object = json_object_is_type(node, json_type_object);
    if (is_object && !text_of(node, "type"))
        return read_type(place, json_object_object_get(node, "type"));
    enum avro_kind kind = AVRO_UNION;
    if (is_object || json_object_is_type(node, json_type_string)) {
        const char *name = is_object ? text_of(node, "type") : json_object_get_string(node);
        for (kind = 0; kind < AVRO_UNION && strcmp(kind_names[kind], name) != 0;)
            kind++;
        if (kind == AVRO_UNION || (!is_object && kind > AVRO_STRING))
            return look_up(place, name);
    } else if (!json_object_is_type(node, json_type_array)) {
        error_report(place.error, ERROR_INVALID, "a type is missing, or is not one");
        return NULL;
    }
    struct avro_type *type = keep(place, g_new0(struct avro_type, 1));
    type->kind = kind;
    if (!read_parts(place, node, type))
        return NULL;
    read_meaning(node, type);
    return type;
}

const struct avro_type *avro_schema_read(struct avro_schema *schema, const char *text,
                                         GError **error)
{
    json_tokener *tokener = json_tokener_new_ex(AVRO_MAX_DEPTH);
    g_autoptr(json_object) root = json_tokener_parse_ex(tokener, text, -1);
    json_tokener_free(tokener);
    if (root)
        return read_type((struct schema_place){schema, "", error}, root);
    error_report(error, ERROR_INVALID, "it is not JSON, or is nested too deeply");
    return NULL;
}
