#include "common/rules/event_json.h"

#include "common/json/scanner.h"
#include "common/rules/attributes.h"
#include "common/rules/framing.h"

/* The members that matter. Within each group the first that is there wins. */
enum member {
    MEMBER_ID,
    MEMBER_TYPE,
    MEMBER_ACCOUNT = MEMBER_TYPE + 3,
    MEMBER_SOURCE = MEMBER_ACCOUNT + 3,
    MEMBER_SPECVERSION,
    MEMBER_COUNT,
};

static const struct span member_names[MEMBER_COUNT] = {
#define NAME(text) \
    { \
        text, sizeof(text) - 1 \
    }
    NAME("id"),        NAME("type"),      NAME("eventType"),
    NAME("event"),     NAME("accountId"), NAME("account_id"),
    NAME("accountid"), NAME("source"),    NAME("specversion"),
#undef NAME
};

struct value {
    enum json_kind kind;
    size_t size; /* may be more than `text` holds */
    char text[NAME_MAX_BYTES];
};

struct naming {
    const char *member;
    struct value value;
};

struct scan {
    struct value *next; /* where the coming value goes; NULL if it does not matter */
    struct value values[MEMBER_COUNT];
    /* The first member to name an account, and the first to name another. Noted as they come, so
     * that one which is given twice counts twice. */
    struct naming namings[2];
    size_t naming_count;
};

static struct span text_of(const struct value *value)
{
    return span_of(value->text, MIN(value->size, sizeof value->text));
}

static void note_naming(struct scan *scan, const struct value *value)
{
    int member = (int)(value - scan->values);
    if (member < MEMBER_ACCOUNT || member >= MEMBER_SOURCE || value->size == 0)
        return;
    if (scan->naming_count == 0 ||
        (scan->naming_count == 1 && !span_equal(text_of(&scan->namings[0].value), text_of(value))))
        scan->namings[scan->naming_count++] = (struct naming){member_names[member].data, *value};
}

static void take_key(struct scan *scan, struct span key)
{
    for (int i = 0; i < MEMBER_COUNT; i++) {
        if (span_equal(member_names[i], key))
            scan->next = &scan->values[i];
    }
}

static void take_value(struct scan *scan, const struct json_token *token)
{
    struct value *value = g_steal_pointer(&scan->next);
    value->kind = token->kind;
    value->size = token->kind == JSON_STRING || token->kind == JSON_NUMBER ? token->text.size : 0;
    memcpy(value->text, token->text.data, MIN(value->size, sizeof value->text));
    note_naming(scan, value);
}

static enum json_step visit(void *context, const struct json_token *token)
{
    struct scan *scan = context;
    if (token->kind == JSON_KEY)
        take_key(scan, token->text);
    else if (scan->next)
        take_value(scan, token);
    return token->depth == 0 ? JSON_GO_ON : JSON_SKIP;
}

static bool scan_object(struct scan *scan, struct span body, GError **error)
{
    uint32_t schema = 0;
    if (framing_is_likely(body, &schema))
        return error_set(error, ERROR_INVALID,
                         "the record has Schema Registry's framing, with schema %u: leave it on a "
                         "topic of your own, and read that with the bridge (docs/bridge.md)",
                         schema);
    struct span text = json_skip_lead(body);
    if (text.size == 0)
        return error_set(error, ERROR_INVALID, "the body is empty");
    struct json_fault fault;
    bool is_json = json_scan(body, EVENT_MAX_DEPTH, visit, scan, &fault);
    if (!is_json && (fault.kind == JSON_NOT_UTF8 || fault.kind == JSON_CONTROL_CHARACTER))
        return json_fault_report(&fault, error);
    if (*text.data != '{')
        return error_set(error, ERROR_INVALID,
                         "the body is not a JSON object, and no header marks another form");
    if (is_json)
        return true;
    switch (fault.kind) {
    case JSON_TOO_DEEP:
        return error_set(error, ERROR_INVALID, "the JSON is nested more than %d levels deep",
                         EVENT_MAX_DEPTH);
    case JSON_UNFINISHED:
        return error_set(error, ERROR_INVALID, "the JSON ends before its object is closed");
    case JSON_TRAILING_TEXT:
        return error_set(error, ERROR_INVALID, "more text follows the JSON object, at byte %zu",
                         fault.byte);
    default:
        return json_fault_report(&fault, error);
    }
}

static bool member_copy(const struct scan *scan, int member, char *field, GError **error)
{
    const struct value *value = &scan->values[member];
    const char *name = member_names[member].data;
    if (value->kind != JSON_STRING && value->kind != JSON_NUMBER)
        return error_set(error, ERROR_INVALID, "%s must be a string or a number", name);
    return event_name_copy(name, span_of(value->text, value->size), field, error);
}

static bool names_copy(const struct scan *scan, struct event *event, GError **error)
{
    int type = MEMBER_TYPE;
    while (type < MEMBER_ACCOUNT && scan->values[type].kind != JSON_STRING)
        type++;
    if (type == MEMBER_ACCOUNT)
        return error_set(error, ERROR_INVALID,
                         "the event has no type: it needs a string in type, eventType or event");
    int account = MEMBER_ACCOUNT;
    while (account < MEMBER_SOURCE && scan->values[account].kind <= JSON_NULL)
        account++;
    const struct naming *named = scan->namings;
    return member_copy(scan, type, event->type, error) &&
           (account == MEMBER_SOURCE || member_copy(scan, account, event->account, error)) &&
           (scan->naming_count < 2 ||
            event_accounts_agree(named[0].member, text_of(&named[0].value), named[1].member,
                                 text_of(&named[1].value), error)) &&
           (scan->values[MEMBER_ID].kind == JSON_ABSENT ||
            member_copy(scan, MEMBER_ID, event->id, error));
}

static void note_cloud_event(const struct scan *scan, bool is_structured, struct event *event)
{
    const struct value *source = &scan->values[MEMBER_SOURCE];
    event->has_specversion = scan->values[MEMBER_SPECVERSION].kind == JSON_STRING;
    if (source->kind != JSON_STRING || !is_structured)
        return;
    GString *attributes = g_string_new(NULL);
    attributes_add(attributes, "", "source", text_of(source));
    event->attributes = g_string_free(attributes, FALSE);
}

bool event_json_read(struct span body, bool is_structured, struct event *event, GError **error)
{
    struct scan scan = {0};
    if (!scan_object(&scan, body, error) || !names_copy(&scan, event, error))
        return false;
    note_cloud_event(&scan, is_structured, event);
    return true;
}

bool event_name_copy(const char *what, struct span name, char *field, GError **error)
{
    if (!name_check(what, name, error))
        return false;
    memcpy(field, name.data, name.size);
    field[name.size] = '\0';
    return true;
}

bool event_accounts_agree(const char *place, struct span account, const char *other_place,
                          struct span other, GError **error)
{
    if (span_equal(account, other))
        return true;
    g_autofree char *one = text_printable(span_of(account.data, MIN(account.size, NAME_MAX_BYTES)));
    g_autofree char *two = text_printable(span_of(other.data, MIN(other.size, NAME_MAX_BYTES)));
    return error_set(error, ERROR_INVALID,
                     "the event names two accounts: %s has \"%s\", and %s has \"%s\"", place, one,
                     other_place, two);
}
