#include "common/rules/event.h"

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

static bool read_cloud_event(const struct event_source *source, struct event *event, GError **error)
{
    return header_copy("ce_id", source->ce_id, event->id, error) &&
           header_copy("ce_type", source->ce_type, event->type, error) &&
           (!source->ce_account.data ||
            header_copy("ce_accountid", source->ce_account, event->account, error)) &&
           content_type_set(event, source->content_type, error) &&
           body_set(event, source->value, error);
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

static bool is_protobuf(struct span content_type)
{
    static const char name[] = "application/x-protobuf";
    size_t size = sizeof name - 1;
    return content_type.size >= size && g_ascii_strncasecmp(content_type.data, name, size) == 0 &&
           (content_type.size == size || content_type.data[size] == ';' ||
            content_type.data[size] == ' ');
}

static bool read_any_form(const struct event_source *source, struct event *event, GError **error)
{
    if (source->ce_id.data || source->ce_type.data || source->ce_account.data || source->has_ce)
        return read_cloud_event(source, event, error);
    if (is_protobuf(source->content_type))
        return read_protobuf(source->value, event, error);
    return body_set(event, source->value, error) && event_json_read(event->body, event, error);
}

static bool is_named(const char *name, const char *wanted)
{
    return g_ascii_strcasecmp(name, wanted) == 0;
}

void event_source_add_header(struct event_source *source, const char *name, struct span value)
{
    source->has_ce |= g_ascii_strncasecmp(name, "ce_", 3) == 0;
    if (is_named(name, "content-type"))
        source->content_type = value;
    else if (is_named(name, "ce_id"))
        source->ce_id = value;
    else if (is_named(name, "ce_type"))
        source->ce_type = value;
    else if (is_named(name, "ce_accountid"))
        source->ce_account = value;
}

bool event_parse(const struct event_source *source, const char *default_account,
                 struct event *event, GError **error)
{
    *event = (struct event){.content_type = "application/json"};
    if (!read_any_form(source, event, error))
        return false;
    if (*event->account)
        return true;
    if (!default_account) {
        event_clear(event);
        return error_set(error, ERROR_INVALID,
                         "the event names no account, and there is no default account");
    }
    g_strlcpy(event->account, default_account, sizeof event->account);
    return true;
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
