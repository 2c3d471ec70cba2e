#include "common/rules/event_json.h"

#include "common/rules/attributes.h"

#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ESCAPE_BYTES 6 /* \uXXXX */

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

enum kind {
    KIND_ABSENT,
    KIND_NULL,
    KIND_STRING,
    KIND_NUMBER,
    KIND_OTHER
};

struct value {
    enum kind kind;
    size_t size; /* may be more than `text` holds */
    char text[NAME_MAX_BYTES];
};

struct naming {
    const char *member;
    struct value value;
};

struct scan {
    yajl_handle parser;
    unsigned depth;
    size_t end;         /* of the object, once it has closed */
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

static int take(struct scan *scan, enum kind kind, const void *text, size_t size)
{
    struct value *value = g_steal_pointer(&scan->next);
    if (value) {
        value->kind = kind;
        value->size = size;
        memcpy(value->text, text, MIN(size, sizeof value->text));
        note_naming(scan, value);
    }
    return true;
}

static int on_null(void *scan)
{
    return take(scan, KIND_NULL, "", 0);
}

static int on_boolean(void *scan, int flag G_GNUC_UNUSED)
{
    return take(scan, KIND_OTHER, "", 0);
}

static int on_number(void *scan, const char *text, size_t size)
{
    return take(scan, KIND_NUMBER, text, size);
}

static int on_string(void *scan, const unsigned char *text, size_t size)
{
    return take(scan, KIND_STRING, text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct scan *scan = context;
    for (int i = 0; scan->depth == 1 && i < MEMBER_COUNT; i++) {
        if (span_equal(member_names[i], span_of(text, size)))
            scan->next = &scan->values[i];
    }
    return true;
}

static int on_open(void *context)
{
    struct scan *scan = context;
    take(scan, KIND_OTHER, "", 0);
    return ++scan->depth <= EVENT_MAX_DEPTH;
}

static int on_close(void *context)
{
    struct scan *scan = context;
    if (--scan->depth > 0)
        return true;
    scan->end = yajl_get_bytes_consumed(scan->parser);
    return false;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close,
};

static size_t skip_space(struct span text, size_t at)
{
    while (at < text.size && text.data[at] && strchr(" \t\r\n", text.data[at]))
        at++;
    return at;
}

/* Whether an escape for half of a surrogate pair starts here, with one of these second digits. */
static bool is_surrogate(const char *at, const char *end, const char *digits)
{
    return end - at >= ESCAPE_BYTES && at[0] == '\\' && at[1] == 'u' &&
           g_ascii_tolower(at[2]) == 'd' && at[3] && strchr(digits, g_ascii_tolower(at[3]));
}

char *json_without_lone_first_halves(struct span text)
{
    char *copy = NULL;
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, '\\', end - at)) && end - at > 2; at += 2) {
        if (!is_surrogate(at, end, "89ab") || is_surrogate(at + ESCAPE_BYTES, end, "cdef"))
            continue;
        if (!copy)
            copy = g_memdup2(text.data, text.size);
        copy[at - text.data + 3] = 'c';
    }
    return copy;
}

static bool syntax_error(const struct scan *scan, yajl_status status, size_t start, GError **error)
{
    if (scan->depth > EVENT_MAX_DEPTH)
        return error_set(error, ERROR_INVALID, "the JSON is nested more than %d levels deep",
                         EVENT_MAX_DEPTH);
    if (status == yajl_status_ok)
        return error_set(error, ERROR_INVALID, "the JSON ends before its object is closed");
    unsigned char *message = yajl_get_error(scan->parser, 0, NULL, 0);
    error_report(error, ERROR_INVALID, "the body is not valid JSON near byte %zu (%s)",
                 start + yajl_get_bytes_consumed(scan->parser), g_strchomp((char *)message));
    yajl_free_error(scan->parser, message);
    return false;
}

/* Parses the object that opens at `start`. */
static bool scan_object(struct scan *scan, struct span body, size_t start, GError **error)
{
    g_autofree char *copy = json_without_lone_first_halves(body);
    const unsigned char *text = (const unsigned char *)(copy ? copy : body.data);
    scan->parser = yajl_alloc(&callbacks, NULL, scan);
    yajl_config(scan->parser, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(scan->parser, text + start, body.size - start);
    bool ok = scan->end > 0 || syntax_error(scan, status, start, error);
    yajl_free(scan->parser);

    size_t rest = skip_space(body, start + scan->end);
    if (ok && rest < body.size)
        return error_set(error, ERROR_INVALID, "more text follows the JSON object, at byte %zu",
                         rest + 1);
    return ok;
}

/* yajl lets overlong UTF-8 through, and takes two characters for space that JSON does not. */
static bool encoding_check(struct span body, GError **error)
{
    const char *bad = NULL;
    if (!g_utf8_validate_len(body.data, body.size, &bad))
        return error_set(error, ERROR_INVALID, "the body is not UTF-8 text at byte %td",
                         bad - body.data + 1);
    if ((bad = memchr(body.data, '\v', body.size)) || (bad = memchr(body.data, '\f', body.size)))
        return error_set(error, ERROR_INVALID, "the body holds a control character at byte %td",
                         bad - body.data + 1);
    return true;
}

static bool member_copy(const struct scan *scan, int member, char *field, GError **error)
{
    const struct value *value = &scan->values[member];
    const char *name = member_names[member].data;
    if (value->kind != KIND_STRING && value->kind != KIND_NUMBER)
        return error_set(error, ERROR_INVALID, "%s must be a string or a number", name);
    return event_name_copy(name, span_of(value->text, value->size), field, error);
}

static bool names_copy(const struct scan *scan, struct event *event, GError **error)
{
    int type = MEMBER_TYPE;
    while (type < MEMBER_ACCOUNT && scan->values[type].kind != KIND_STRING)
        type++;
    if (type == MEMBER_ACCOUNT)
        return error_set(error, ERROR_INVALID,
                         "the event has no type: it needs a string in type, eventType or event");
    int account = MEMBER_ACCOUNT;
    while (account < MEMBER_SOURCE && scan->values[account].kind <= KIND_NULL)
        account++;
    const struct naming *named = scan->namings;
    return member_copy(scan, type, event->type, error) &&
           (account == MEMBER_SOURCE || member_copy(scan, account, event->account, error)) &&
           (scan->naming_count < 2 ||
            event_accounts_agree(named[0].member, text_of(&named[0].value), named[1].member,
                                 text_of(&named[1].value), error)) &&
           (scan->values[MEMBER_ID].kind == KIND_ABSENT ||
            member_copy(scan, MEMBER_ID, event->id, error));
}

static void note_cloud_event(const struct scan *scan, bool is_structured, struct event *event)
{
    const struct value *source = &scan->values[MEMBER_SOURCE];
    event->has_specversion = scan->values[MEMBER_SPECVERSION].kind == KIND_STRING;
    if (source->kind != KIND_STRING || !is_structured)
        return;
    GString *attributes = g_string_new(NULL);
    attributes_add(attributes, "", "source", text_of(source));
    event->attributes = g_string_free(attributes, FALSE);
}

bool event_json_read(struct span body, bool is_structured, struct event *event, GError **error)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    bool has_mark = body.size >= mark && memcmp(body.data, BYTE_ORDER_MARK, mark) == 0;
    size_t start = skip_space(body, has_mark ? mark : 0);
    if (start == body.size)
        return error_set(error, ERROR_INVALID, "the body is empty");
    if (!encoding_check(body, error))
        return false;
    if (body.data[start] != '{')
        return error_set(error, ERROR_INVALID,
                         "the body is not a JSON object, and no header marks another form");
    struct scan scan = {0};
    if (!scan_object(&scan, body, start, error) || !names_copy(&scan, event, error))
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
