/* yajl does the parsing. This adds where each token stands, and refuses what yajl lets through. */
#include "common/json/scanner.h"

#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ESCAPE_BYTES 6 /* \uXXXX */
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

struct scan {
    yajl_handle parser;
    struct span text; /* from the first token on */
    json_visitor visit;
    void *context;
    size_t max_depth;
    size_t depth;
    size_t shown_depth; /* tokens deeper than this are being skipped */
    size_t shown_end;   /* of the last token that was shown */
    bool at_end;        /* yajl has been given all of the text */
    bool whole;         /* the outermost value has ended */
};

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static struct span skip_space(struct span text, size_t at)
{
    while (at < text.size && is_space(text.data[at]))
        at++;
    return at ? span_of(text.data + at, text.size - at) : text;
}

struct span json_skip_lead(struct span text)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    bool has_mark = text.size >= mark && memcmp(text.data, BYTE_ORDER_MARK, mark) == 0;
    return skip_space(text, has_mark ? mark : 0);
}

/* yajl says only where a token ends. It starts after the punctuation that follows the last one. */
static inline struct span source_of_token(struct scan *scan, enum json_kind kind)
{
    const char *text = scan->text.data;
    size_t end = scan->at_end ? scan->text.size : yajl_get_bytes_consumed(scan->parser);
    size_t start = kind == JSON_END ? end - 1 : scan->shown_end;
    while (is_space(text[start]) || text[start] == ',' || text[start] == ':')
        start++;
    scan->shown_end = end;
    return span_of(text + start, end - start);
}

/* Returns whether yajl should go on. */
static inline bool show(struct scan *scan, enum json_kind kind, const void *content, size_t size)
{
    struct span source = source_of_token(scan, kind);
    struct json_token token = {kind, scan->depth, source,
                               content ? span_of(content, size) : source};
    bool opens = kind == JSON_OBJECT || kind == JSON_ARRAY;
    enum json_step step = scan->visit(scan->context, &token);
    scan->shown_depth = opens && step == JSON_SKIP ? scan->depth : JSON_ANY_DEPTH;
    scan->whole = step != JSON_STOP && !opens && scan->depth == 0;
    return step != JSON_STOP && !scan->whole;
}

static inline int take(struct scan *scan, enum json_kind kind, const void *content, size_t size)
{
    return scan->depth > scan->shown_depth || show(scan, kind, content, size);
}

static int on_null(void *scan)
{
    return take(scan, JSON_NULL, NULL, 0);
}

static int on_boolean(void *scan, int flag G_GNUC_UNUSED)
{
    return take(scan, JSON_BOOLEAN, NULL, 0);
}

static int on_number(void *scan, const char *text G_GNUC_UNUSED, size_t size G_GNUC_UNUSED)
{
    return take(scan, JSON_NUMBER, NULL, 0);
}

static int on_string(void *scan, const unsigned char *text, size_t size)
{
    return take(scan, JSON_STRING, text, size);
}

static int on_key(void *scan, const unsigned char *text, size_t size)
{
    return take(scan, JSON_KEY, text, size);
}

static int open_level(struct scan *scan, enum json_kind kind)
{
    return take(scan, kind, NULL, 0) && ++scan->depth <= scan->max_depth;
}

static int on_object(void *scan)
{
    return open_level(scan, JSON_OBJECT);
}

static int on_array(void *scan)
{
    return open_level(scan, JSON_ARRAY);
}

static int on_close(void *context)
{
    struct scan *scan = context;
    scan->depth--;
    return take(scan, JSON_END, NULL, 0);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_array,
    .yajl_end_array = on_close,
};

/* Whether an escape for half of a surrogate pair starts here, with one of these second digits. */
static bool is_surrogate(const char *at, const char *end, const char *digits)
{
    return end - at >= ESCAPE_BYTES && at[0] == '\\' && at[1] == 'u' &&
           g_ascii_tolower(at[2]) == 'd' && at[3] && strchr(digits, g_ascii_tolower(at[3]));
}

/* yajl reads the first half of a surrogate pair with no second as "?", or joins it to whatever
 * escape follows. A lone second half it passes on as bad UTF-8, which only names refuse. So this
 * gives a copy with each of the former turned into the latter, or NULL if there is none. */
static char *without_lone_first_halves(struct span text)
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

static bool fail(struct json_fault *fault, enum json_fault_kind kind, size_t byte)
{
    *fault = (struct json_fault){.kind = kind, .byte = byte};
    return false;
}

/* GLib checks UTF-8 a byte at a time, which would be a quarter of the cost of a scan. */
static size_t ascii_words_size(struct span text)
{
    size_t size = 0;
    for (uint64_t word; text.size - size >= sizeof word; size += sizeof word) {
        memcpy(&word, text.data + size, sizeof word);
        if ((word | (word - EACH_BYTE(1))) & EACH_BYTE(0x80)) /* a NUL borrows */
            break;
    }
    return size;
}

/* yajl lets overlong UTF-8 through, and takes two characters for space that JSON does not. */
static bool encoding_check(struct span text, struct json_fault *fault)
{
    const char *bad = NULL;
    size_t ascii = ascii_words_size(text);
    if (!g_utf8_validate_len(text.data + ascii, text.size - ascii, &bad))
        return fail(fault, JSON_NOT_UTF8, bad - text.data + 1);
    if ((bad = memchr(text.data, '\v', text.size)) || (bad = memchr(text.data, '\f', text.size)))
        return fail(fault, JSON_CONTROL_CHARACTER, bad - text.data + 1);
    return true;
}

/* `lead` is the number of bytes before the first token. */
static bool parse(struct scan *scan, size_t lead, struct json_fault *fault)
{
    g_autofree char *copy = without_lone_first_halves(scan->text);
    yajl_status status = yajl_parse(
        scan->parser, (const unsigned char *)(copy ? copy : scan->text.data), scan->text.size);
    scan->at_end = status == yajl_status_ok;
    if (scan->at_end && scan->depth == 0)
        status = yajl_complete_parse(scan->parser); /* a number that nothing has ended */

    if (scan->whole) {
        size_t rest = skip_space(scan->text, scan->shown_end).size;
        return rest == 0 || fail(fault, JSON_TRAILING_TEXT, lead + scan->text.size - rest + 1);
    }
    size_t byte = lead + (scan->at_end ? scan->text.size : yajl_get_bytes_consumed(scan->parser));
    if (status == yajl_status_client_canceled)
        return fail(fault, scan->depth > scan->max_depth ? JSON_TOO_DEEP : JSON_STOPPED, byte);
    if (scan->at_end)
        return fail(fault, JSON_UNFINISHED, byte);
    fail(fault, JSON_BAD_SYNTAX, byte);
    unsigned char *message = yajl_get_error(scan->parser, 0, NULL, 0);
    g_strlcpy(fault->detail, g_strchomp((char *)message), sizeof fault->detail);
    yajl_free_error(scan->parser, message);
    return false;
}

bool json_scan(struct span text, size_t max_depth, json_visitor visit, void *context,
               struct json_fault *fault)
{
    struct scan scan = {.text = json_skip_lead(text),
                        .visit = visit,
                        .context = context,
                        .max_depth = max_depth,
                        .shown_depth = JSON_ANY_DEPTH};
    if (scan.text.size == 0)
        return fail(fault, JSON_UNFINISHED, text.size);
    if (!encoding_check(text, fault))
        return false;
    scan.parser = yajl_alloc(&callbacks, NULL, &scan);
    yajl_config(scan.parser, yajl_dont_validate_strings, 1);
    bool ok = parse(&scan, text.size - scan.text.size, fault);
    yajl_free(scan.parser);
    return ok;
}

bool json_fault_report(const struct json_fault *fault, GError **error)
{
    switch (fault->kind) {
    case JSON_NOT_UTF8:
        return error_set(error, ERROR_INVALID, "the body is not UTF-8 text at byte %zu",
                         fault->byte);
    case JSON_CONTROL_CHARACTER:
        return error_set(error, ERROR_INVALID,
                         "the body is not valid JSON: it holds a control character at byte %zu",
                         fault->byte);
    case JSON_BAD_SYNTAX:
        return error_set(error, ERROR_INVALID, "the body is not valid JSON near byte %zu (%s)",
                         fault->byte, fault->detail);
    case JSON_UNFINISHED:
        return error_set(error, ERROR_INVALID, "the body is %s",
                         fault->byte ? "not valid JSON: it ends too soon" : "empty");
    case JSON_TRAILING_TEXT:
        return error_set(error, ERROR_INVALID,
                         "the body is not valid JSON: more text follows, at byte %zu", fault->byte);
    default:
        return error_set(error, ERROR_INVALID, "the body cannot be read past byte %zu",
                         fault->byte);
    }
}
