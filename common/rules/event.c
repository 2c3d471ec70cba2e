#include "common/rules/event.h"

#include "common/rules/attributes.h"
#include "common/rules/event_json.h"
#include "proto/records.pb-c.h"

static bool body_set(struct event *event, struct span body, GError **error)
{
    if (body.size > EVENT_MAX_BODY)
        return error_set(error, ERROR_TOO_LARGE, "the body is %zu bytes long; the limit is 1 MiB",
                         body.size);
    event->body = body.data ? body : span_of_text("");
    return true;
}

/* It becomes a header of the request, so it must be plain ASCII. */
static bool content_type_set(struct event *event, struct span type, GError **error)
{
    while (type.size > 0 && type.data[type.size - 1] == ' ')
        type.size--;
    if (type.size == 0)
        return true;
    if (!event_name_copy("the content type", type, event->content_type, error))
        return false;
    return g_str_is_ascii(event->content_type) ||
           error_set(error, ERROR_INVALID, "the content type must be ASCII");
}

static bool header_copy(const char *name, struct span value, char *field, GError **error)
{
    if (!value.data)
        return error_set(error, ERROR_INVALID, "the CloudEvents header %s is missing", name);
    return event_name_copy(name, value, field, error);
}

static bool is_named(const char *name, const char *wanted)
{
    return g_ascii_strcasecmp(name, wanted) == 0;
}

static bool is_media_type(struct span content_type, const char *name)
{
    size_t size = strlen(name);
    return content_type.size >= size && g_ascii_strncasecmp(content_type.data, name, size) == 0 &&
           (content_type.size == size || content_type.data[size] == ';' ||
            content_type.data[size] == ' ');
}

bool event_is_structured(struct span content_type)
{
    return is_media_type(content_type, EVENT_STRUCTURED_TYPE);
}

/* With only an id, a type and an account, the headers are just an envelope, and none is kept. */
static bool attributes_set(const struct event_source *source, struct event *event, GError **error)
{
    if (source->other_count == 0)
        return true;
    if (source->other_count > EVENT_MAX_ATTRIBUTES)
        return error_set(error, ERROR_TOO_LARGE, "the event has more than %d further attributes",
                         EVENT_MAX_ATTRIBUTES);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < source->other_count; i++) {
        struct event_header header = source->others[i];
        header.value.size = MIN(header.value.size, EVENT_MAX_ATTRIBUTE_BYTES); /* refused below */
        /* Over HTTP this one can only be Content-Type. */
        if (!is_named(header.name, "datacontenttype")) {
            if (header.value.data)
                attributes_add(text, ATTRIBUTE_SENT, header.name, header.value);
        } else if (!source->content_type.size && !content_type_set(event, header.value, error)) {
            return false;
        }
    }
    if (text->len > EVENT_MAX_ATTRIBUTE_BYTES)
        return error_set(error, ERROR_TOO_LARGE,
                         "the event's attributes are over the limit of 16 KiB");
    attributes_add(text, ATTRIBUTE_SENT, "id", source->ce_id);
    attributes_add(text, ATTRIBUTE_SENT, "type", source->ce_type);
    if (source->ce_account.data)
        attributes_add(text, ATTRIBUTE_SENT, "accountid", source->ce_account);
    event->attributes = g_string_free(g_steal_pointer(&text), FALSE);
    return true;
}

/* A structured event may repeat its attributes as headers. They are not sent on, since a receiver
 * would take the body for the event's data alone. The headers make it usable whatever it holds. */
static bool read_structured_body(struct event *event, GError **error)
{
    struct event inner = {0};
    if (!event_json_read(event->body, true, &inner, NULL))
        return true;
    event->attributes = inner.attributes;
    if (!*event->account)
        g_strlcpy(event->account, inner.account, sizeof event->account);
    return !*inner.account || event_accounts_agree("ce_accountid", span_of_text(event->account),
                                                   "the body", span_of_text(inner.account), error);
}

static bool read_cloud_event(const struct event_source *source, struct event *event, GError **error)
{
    return header_copy("ce_id", source->ce_id, event->id, error) &&
           header_copy("ce_type", source->ce_type, event->type, error) &&
           (!source->ce_account.data ||
            header_copy("ce_accountid", source->ce_account, event->account, error)) &&
           (!source->rival_account.data ||
            event_accounts_agree("ce_accountid", source->rival_account, "a second ce_accountid",
                                 source->ce_account, error)) &&
           content_type_set(event, source->content_type, error) &&
           body_set(event, source->value, error) &&
           (event_is_structured(source->content_type) ? read_structured_body(event, error)
                                                      : attributes_set(source, event, error));
}

static struct span span_of_field(ProtobufCBinaryData field)
{
    return span_of(field.data, field.len);
}

static bool read_protobuf(struct span value, struct event *event, GError **error)
{
    Hookfleet__V1__RawEvent *raw =
        hookfleet__v1__raw_event__unpack(NULL, value.size, (const uint8_t *)value.data);
    if (!raw)
        return error_set(error, ERROR_INVALID,
                         "the record is marked as protobuf, but is not a hookfleet.v1.Event");
    bool ok = event_name_copy("id", span_of_field(raw->id), event->id, error) &&
              event_name_copy("type", span_of_field(raw->type), event->type, error) &&
              (raw->account.len == 0 ||
               event_name_copy("account", span_of_field(raw->account), event->account, error)) &&
              content_type_set(event, span_of_field(raw->content_type), error) &&
              body_set(event, span_of_field(raw->body), error);
    if (ok)
        event->storage = g_steal_pointer(&raw->body.data);
    hookfleet__v1__raw_event__free_unpacked(raw, NULL);
    return ok;
}

bool event_source_has_ce(const struct event_source *source)
{
    return source->ce_id.data || source->ce_type.data || source->ce_account.data ||
           source->other_count > 0;
}

static bool read_any_form(const struct event_source *source, struct event *event, GError **error)
{
    if (event_source_has_ce(source))
        return read_cloud_event(source, event, error);
    if (is_media_type(source->content_type, "application/x-protobuf"))
        return read_protobuf(source->value, event, error);
    bool is_structured = event_is_structured(source->content_type);
    return (!is_structured || content_type_set(event, source->content_type, error)) &&
           body_set(event, source->value, error) &&
           event_json_read(event->body, is_structured, event, error);
}

/* Kept in order, so that the same attributes always make the same text. */
static void add_other(struct event_source *source, struct event_header header)
{
    size_t count = MIN(source->other_count, EVENT_MAX_ATTRIBUTES);
    size_t at = 0;
    while (at < count && g_ascii_strcasecmp(source->others[at].name, header.name) < 0)
        at++;
    if (at == count || !is_named(source->others[at].name, header.name)) {
        if (++source->other_count > EVENT_MAX_ATTRIBUTES)
            return;
        memmove(source->others + at + 1, source->others + at, (count - at) * sizeof header);
    }
    source->others[at] = header;
}

void event_source_add_header(struct event_source *source, const char *name, struct span value)
{
    if (is_named(name, "content-type")) {
        source->content_type = value;
    } else if (is_named(name, "ce_id")) {
        source->ce_id = value;
    } else if (is_named(name, "ce_type")) {
        source->ce_type = value;
    } else if (is_named(name, "ce_accountid")) {
        if (source->ce_account.size && !span_equal(source->ce_account, value))
            source->rival_account = source->ce_account;
        source->ce_account = value;
    } else if (g_ascii_strncasecmp(name, "ce_", 3) == 0) {
        add_other(source, (struct event_header){name + 3, value});
    }
}

static bool account_settle(struct event *event, const char *default_account, GError **error)
{
    if (*event->account)
        return true;
    if (!default_account)
        return error_set(error, ERROR_INVALID,
                         "the event names no account, and there is no default account");
    g_strlcpy(event->account, default_account, sizeof event->account);
    return true;
}

bool event_parse(const struct event_source *source, const char *default_account,
                 struct event *event, GError **error)
{
    *event = (struct event){.content_type = "application/json"};
    if (read_any_form(source, event, error) && account_settle(event, default_account, error))
        return true;
    event_clear(event);
    return false;
}

void event_give_id(struct event *event, const char *id)
{
    const char *rest = (const char *)memchr(event->body.data, '{', event->body.size) + 1;
    gssize head = rest - event->body.data;
    GString *body = g_string_sized_new(event->body.size + strlen(id) + sizeof "\"id\":\"\",");
    g_string_append_len(body, event->body.data, head);
    g_string_append_printf(body, "\"id\":\"%s\",", id);
    g_string_append_len(body, rest, (gssize)event->body.size - head);

    g_strlcpy(event->id, id, sizeof event->id);
    event->body = span_of(body->str, body->len);
    event->storage = g_string_free(body, FALSE);
}

void event_clear(struct event *event)
{
    g_clear_pointer(&event->storage, g_free);
    g_clear_pointer(&event->attributes, g_free);
    event->body = span_of(NULL, 0);
}

/* Not GPatternSpec, which gives `?` a meaning and can take exponential time. */
bool event_type_matches(const char *pattern, const char *type)
{
    const char *after_star = NULL;
    const char *retry_from = NULL;
    while (*type) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry_from = type;
        } else if (*pattern == *type) {
            pattern++;
            type++;
        } else if (after_star) {
            pattern = after_star;
            type = ++retry_from;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
