#include "inbox/config/sender.h"

#include "common/base/json.h"
#include "common/selectors/selector.h"
#include "inbox/config/presets.h"
#include "inbox/config/proof.h"

static const struct preset *find_preset(struct node node)
{
    static const struct preset none = {.keys = "{}"};
    const char *name = node_text(node, NULL);
    if (!name)
        return &none;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct preset *preset = presets; preset->name; preset++) {
        if (g_ascii_strcasecmp(preset->name, name) == 0)
            return preset;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", preset->name);
    }
    node_fail(node, "must be one of %s", names->str);
    return &none;
}

/* Rewrites a selector as the pointer that it holds, or as the key for its header. */
static void spell_out(struct node node, const char *pointer_key, const char *header_key)
{
    struct node member = node_member(node, pointer_key);
    const char *text = node_text(member, "");
    if (*text != '{' && !g_str_has_prefix(text, "header:"))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(selector_t) selector = selector_parse(text, SELECT_POINTER | SELECT_HEADER, &error);
    node_fail_with(member, &error);
    if (selector && selector->pointer) {
        json_set_text(node.value, pointer_key, selector->pointer->text);
    } else if (selector && !node_member(node, header_key).value) {
        json_set_text(node.value, header_key, selector->header);
        json_object_object_del(node.value, pointer_key);
    }
}

/* Whether the source has the key, or another that takes its place. */
static bool is_given(struct node node, const char *key)
{
    static const char *const rivals[][2] = {
        {"idHeader", "idPointer"},     {"idHeader", "itemsPointer"},  {"idPointer", "idHeader"},
        {"typeHeader", "typePointer"}, {"typePointer", "typeHeader"},
    };
    bool given = node_member(node, key).value;
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        given |= strcmp(key, rivals[i][0]) == 0 && node_member(node, rivals[i][1]).value;
    return given;
}

static void fill_in(struct node node, const struct preset *preset)
{
    if (!json_object_is_type(node.value, json_type_object))
        return;
    g_autofree char *text = g_strdelimit(g_strdup(preset->keys), "'", '"');
    g_autoptr(json_object) keys = json_tokener_parse(text);
    struct json_object_iter each;
    json_object_object_foreachC(keys, each)
    {
        if (!is_given(node, each.key))
            json_object_object_add(node.value, each.key, json_object_get(each.val));
    }
}

/* A pointer of the inbox's own, with which the source's bodies are read too. */
static const struct pointer *want(struct node node, const struct source *source, const char *text)
{
    const struct pointer *pointer = text ? node_keep(node, pointer_parse(text, NULL)) : NULL;
    pointer_set_add(source->pointers, pointer);
    return pointer;
}

static void read_items(struct node node, struct source *source)
{
    bool is_whole_body = json_object_is_type(node.value, json_type_string) &&
                         json_object_get_string_len(node.value) == 0;
    source->items_pointer = is_whole_body ? want(node, source, "") : node_pointer(node, NULL);
}

/* A batch may have both keys: the header's id is the request's, and counts only as signed. */
static void read_id(struct node node, struct source *source)
{
    struct node header = node_member(node, "idHeader");
    struct node pointer = node_member(node, "idPointer");
    const char *signed_id =
        source->verifier_count ? verifier_id_header(source->verifiers[0]) : NULL;
    const char *named = read_header_name(header);
    if (source->items_pointer && named && g_strcmp0(named, signed_id) != 0)
        node_fail(header, "cannot go with itemsPointer, since each item needs an id of its own");
    if (!source->items_pointer && named && pointer.value)
        node_fail(pointer, "cannot go with idHeader; keep one");

    if (!source->items_pointer && !pointer.value)
        source->id_header = named ? named : signed_id;
    source->id_pointer = node_pointer(pointer, source->id_header ? NULL : "/id");
}

static void read_places(struct node node, struct source *source)
{
    read_items(node_member(node, "itemsPointer"), source);
    read_id(node, source);
    struct node type = node_member(node, "typePointer");
    source->type_header = read_header_name(node_member(node, "typeHeader"));
    if (source->type_header && type.value)
        node_fail(type, "cannot go with typeHeader; keep one");
    source->type_pointer = node_pointer(type, source->type_header ? NULL : "/type");
    struct node subject = node_member(node, "subjectPointer");
    source->subject_header = read_header_name(node_member(node, "subjectHeader"));
    if (source->subject_header && subject.value)
        node_fail(subject, "cannot go with subjectHeader; keep one");
    source->subject_pointer = node_pointer(subject, NULL);
    pointer_set_add(source->pointers, source->items_pointer);
    pointer_set_add(source->pointers, source->id_pointer);
    pointer_set_add(source->pointers, source->type_pointer);
    pointer_set_add(source->pointers, source->subject_pointer);
    source->ce_version_pointer = want(node, source, "/specversion");
    source->ce_source_pointer = want(node, source, "/source");
}

/* A key that one preset needs, and that means nothing without it. */
static struct node preset_key(struct node node, const char *key, bool is_used, const char *preset)
{
    struct node member = node_member(node, key);
    if (is_used && !member.value)
        node_fail(member, "is required with the preset %s", preset);
    if (!is_used && member.value)
        node_fail(member, "is only for the preset %s", preset);
    return member;
}

void read_sender(struct node node, size_t max_body, struct source *source)
{
    const struct preset *preset = find_preset(node_member(node, "preset"));
    source->pointers = node_keep_with(node, pointer_set_new(), (GDestroyNotify)pointer_set_free);
    spell_out(node, "idPointer", "idHeader");
    spell_out(node, "typePointer", "typeHeader");
    spell_out(node, "subjectPointer", "subjectHeader");
    if (!is_given(node, "typePointer"))
        source->second_type_pointer = want(node, source, preset->second_type_pointer);
    fill_in(node, preset);

    source->dialect = preset->dialect;
    source->max_body = node_integer(node_member(node, "maxBodyBytes"), 1, MAX_BODY_LIMIT,
                                    (int64_t)MAX(max_body, preset->max_body));
    read_proof(node, source);
    read_places(node, source);
    source->verify_token =
        node_text(preset_key(node, "verifyToken", source->dialect == DIALECT_META, "meta"), NULL);
    read_public_url(preset_key(node, "publicUrl", source->dialect == DIALECT_TWILIO, "twilio"),
                    source);
    if (source->dialect == DIALECT_SLACK) {
        source->challenge_type_pointer = want(node, source, "/type");
        source->challenge_pointer = want(node, source, "/challenge");
    }
}

static bool is_set_by_inbox(const struct handler *handler, const char *name)
{
    size_t size = strlen(name);
    for (const char **line = handler->headers; line && *line; line++) {
        if (g_ascii_strncasecmp(*line, name, size) == 0 && (*line)[size] == ':')
            return true;
    }
    return g_ascii_strncasecmp(name, FACT_HEADER_PREFIX, strlen(FACT_HEADER_PREFIX)) == 0 ||
           g_ascii_strcasecmp(name, "content-encoding") == 0 ||
           (handler->secret && signature_sets_header(&handler->signature, name));
}

void read_forward_headers(struct node list, struct source *source)
{
    const char **names = source->forward_headers = node_texts(list);
    for (size_t i = 0; names[i]; i++) {
        struct node item = node_item(list, i);
        g_autoptr(GError) error = NULL;
        if (!header_name_check(names[i], &error))
            node_fail_with(item, &error);
        if (source->handler && is_set_by_inbox(source->handler, names[i]))
            node_fail(item, "cannot be %s, which the inbox sets for the handler", names[i]);
        if (source->token_header && g_ascii_strcasecmp(names[i], source->token_header) == 0)
            node_fail(item, "cannot be %s, which holds the secret", names[i]);
    }
}
