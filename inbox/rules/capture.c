#include "inbox/rules/capture.h"

#include "common/json/scanner.h"

/* Without its ending. It moves `rest` past it. */
static char *next_line(struct span *rest)
{
    const char *end = memchr(rest->data, '\n', rest->size);
    size_t size = end ? (size_t)(end - rest->data) + 1 : rest->size;
    char *line = g_strchomp(g_strndup(rest->data, size));
    *rest = span_of(rest->data + size, rest->size - size);
    return line;
}

static bool read_request_line(struct capture *capture, struct span *rest, GError **error)
{
    g_autofree char *line = next_line(rest);
    g_autoptr(GRegex) pattern =
        g_regex_new("^([A-Z]+) (?:https?://[^/ ]*)?(/[^? ]*)(?:\\?(\\S*))?(?: HTTP/[\\d.]+)?$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, line, 0, &match))
        return error_set(error, ERROR_INVALID,
                         "it must begin with a request line, such as POST /in/shop HTTP/1.1");
    capture->method = g_match_info_fetch(match, 1);
    capture->path = g_match_info_fetch(match, 2);
    capture->query = strchr(line, '?') ? g_match_info_fetch(match, 3) : NULL;
    return true;
}

static const char *header_of(void *headers, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(headers, lower);
}

/* Of two headers with one name the first counts, as at the server. */
static bool read_headers(struct capture *capture, struct span *rest, GError **error)
{
    for (size_t number = 1;; number++) {
        g_autofree char *line = next_line(rest);
        if (!*line)
            return true;
        size_t size = strcspn(line, ":{[ ");
        if (size == 0 || line[size] != ':')
            return error_set(error, ERROR_INVALID,
                             "header %zu is not NAME: VALUE; an empty line must precede the body",
                             number);
        line[size] = '\0';
        if (!header_of(capture->headers, line))
            g_hash_table_insert(capture->headers, g_ascii_strdown(line, -1),
                                g_strdup(g_strchug(line + size + 1)));
    }
}

static bool read_body(struct capture *capture, struct span *body, GError **error)
{
    if (header_of(capture->headers, "transfer-encoding"))
        return error_set(error, ERROR_INVALID,
                         "save the body without chunks, and remove Transfer-Encoding");
    const char *length = header_of(capture->headers, "content-length");
    guint64 size = body->size;
    if (length && !g_ascii_string_to_unsigned(length, 10, 0, G_MAXUINT64, &size, NULL))
        return error_set(error, ERROR_INVALID, "Content-Length is not a number");
    /* An editor adds a line's end. */
    if (size > body->size || json_skip_lead(span_of(body->data + size, body->size - size)).size)
        return error_set(error, ERROR_INVALID,
                         "Content-Length is %" G_GUINT64_FORMAT
                         ", but the body has %zu bytes: it was changed after it was sent",
                         size, body->size);
    capture->has_length = length != NULL;
    body->size = size;
    return true;
}

struct capture *capture_parse(struct span text, GError **error)
{
    struct capture *capture = g_new0(struct capture, 1);
    capture->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct span rest = json_skip_lead(text);
    if (!read_request_line(capture, &rest, error) || !read_headers(capture, &rest, error) ||
        !read_body(capture, &rest, error)) {
        capture_free(capture);
        return NULL;
    }
    capture->request =
        (struct sender_request){capture->method, capture->query, rest, header_of, capture->headers};
    return capture;
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    g_free(capture->method);
    g_free(capture->path);
    g_free(capture->query);
    g_hash_table_unref(capture->headers);
    g_free(capture);
}
