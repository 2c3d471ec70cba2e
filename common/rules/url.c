#include "common/rules/url.h"

#include "common/rules/address.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#define HOST_MAX_BYTES 253
#define LABEL_MAX_BYTES 63
#define LONG_SEGMENT_CHARACTERS 16

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

/* A copy of one part, or NULL. */
static char *part_of(CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *part = NULL;
    if (curl_url_get(parsed, which, &part, flags) != CURLUE_OK)
        return NULL;
    char *copy = g_strdup(part);
    curl_free(part);
    return copy;
}

/* libcurl guesses at a missing scheme and at stray slashes; here they are mistakes. */
static bool spelling_check(const char *text, GError **error)
{
    if (strnlen(text, URL_MAX_BYTES + 1) > URL_MAX_BYTES)
        return error_set(error, ERROR_INVALID, "is longer than %d bytes", URL_MAX_BYTES);
    if (!g_utf8_validate(text, -1, NULL))
        return error_set(error, ERROR_INVALID, "is not valid UTF-8");
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ' || *at == '\\' || g_unichar_iscntrl(g_utf8_get_char(at)))
            return error_set(error, ERROR_INVALID,
                             "holds a space, a backslash or a control character");
    }
    if (g_ascii_strncasecmp(text, "http://", 7) != 0 &&
        g_ascii_strncasecmp(text, "https://", 8) != 0)
        return error_set(error, ERROR_INVALID, "must start with http:// or https://");
    if (strcspn(strchr(text, ':') + 3, "/?#") == 0)
        return error_set(error, ERROR_INVALID, "has no host");
    return true;
}

static bool load(CURLU *parsed, const char *text, GError **error)
{
    curl_url_set(parsed, CURLUPART_URL, NULL, 0);
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, text, 0);
    if (code != CURLUE_OK)
        return error_set(error, ERROR_INVALID, "is not a valid URL (%s)", curl_url_strerror(code));
    return true;
}

static bool is_host_name(const char *host)
{
    if (strlen(host) - g_str_has_suffix(host, ".") > HOST_MAX_BYTES)
        return false;
    for (const char *label = host;;) {
        size_t size = strspn(label, G_CSET_a_2_z G_CSET_DIGITS "-_");
        if (size == 0 || size > LABEL_MAX_BYTES || (label[size] && label[size] != '.'))
            return false;
        /* A name that ends in a number is a mistyped address, which resolvers read differently. */
        if (!label[size] || !label[size + 1])
            return strspn(label, G_CSET_DIGITS) < size && !g_str_has_prefix(label, "0x");
        label += size + 1;
    }
}

/* The URL with an ASCII host, and whatever else is not ASCII percent-encoded. */
static char *ascii_spelling(CURLU *parsed)
{
    g_autofree char *host = part_of(parsed, CURLUPART_HOST, 0);
    if (!host || !g_utf8_validate(host, -1, NULL))
        return NULL;
    if (*host != '[') {
        g_autofree char *ascii = g_hostname_to_ascii(host);
        if (!ascii || !*ascii || ascii[strspn(ascii, G_CSET_a_2_z G_CSET_DIGITS "-_.")] ||
            curl_url_set(parsed, CURLUPART_HOST, ascii, 0) != CURLUE_OK)
            return NULL;
    }
    curl_url_set(parsed, CURLUPART_FRAGMENT, NULL, 0);
    g_autofree char *text = part_of(parsed, CURLUPART_URL, 0);
    return text ? g_uri_escape_string(text, "!\"#$%&'()*+,/:;<=>?@[]^`{|}", FALSE) : NULL;
}

static bool read_host(CURLU *parsed, struct url *url, GError **error)
{
    g_autofree char *zone = part_of(parsed, CURLUPART_ZONEID, 0);
    if (zone)
        return error_set(error, ERROR_INVALID, "must not name a network interface");
    g_autofree char *ascii = ascii_spelling(parsed);
    /* Parsing again normalises an address that was written in other digits than ASCII's. */
    if (ascii && load(parsed, ascii, NULL)) {
        g_autofree char *host = part_of(parsed, CURLUPART_HOST, 0);
        struct ip_address address;
        if (ip_parse(g_strstrip(g_strdelimit(host, "[]", ' ')), &address))
            url->host = g_strdup(ip_format(&address).text);
        else if (is_host_name(host))
            url->host = g_steal_pointer(&host);
    }
    return url->host || error_set(error, ERROR_INVALID, "has no valid host name or IP address");
}

static bool read_port(CURLU *parsed, struct url *url, GError **error)
{
    g_autofree char *port = part_of(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    url->port = port ? (int)strtol(port, NULL, 10) : 0;
    return url->port > 0 || error_set(error, ERROR_INVALID, "needs a port from 1 to 65535");
}

static bool read_credentials(const char *text, struct url *url, GError **error)
{
    const char *start = strchr(text, ':') + 3;
    const char *end = memrchr(start, '@', strcspn(start, "/?#"));
    if (!end || end == start) {
        url->masked = g_strdup(text);
        return true;
    }
    url->masked = g_strdup_printf("%.*s" MASK "%s", (int)(start - text), text, end);
    g_autofree char *decoded = g_uri_unescape_segment(start, end, "\r\n");
    if (!decoded)
        return error_set(error, ERROR_INVALID,
                         "has a bad escape in its credentials: write %% itself as %%25");
    url->credentials = g_strconcat(decoded, memchr(start, ':', end - start) ? "" : ":", NULL);
    return true;
}

struct url *url_parse(const char *text, GError **error)
{
    g_autoptr(CURLU) parsed = curl_url();
    struct url *url = g_new0(struct url, 1);
    if (!spelling_check(text, error) || !load(parsed, text, error) ||
        !read_port(parsed, url, error) || !read_host(parsed, url, error) ||
        !read_credentials(text, url, error)) {
        url_free(url);
        return NULL;
    }
    url->text = part_of(parsed, CURLUPART_URL, 0);
    return url;
}

void url_free(struct url *url)
{
    if (!url)
        return;
    g_free(url->text);
    g_free(url->masked);
    g_free(url->host);
    g_free(url->credentials);
    g_free(url);
}

bool url_same_origin(const struct url *a, const struct url *b)
{
    return g_str_has_prefix(a->text, "https:") == g_str_has_prefix(b->text, "https:") &&
           strcmp(a->host, b->host) == 0 && a->port == b->port;
}

/* A URL, parted into what anyone may see and its keys. */
struct sieve {
    GString *shown;
    GPtrArray *keys;
};

/* This and the next return where their part ends. */
static const char *sift_path(struct sieve *sieve, const char *at)
{
    bool is_secret = false;
    for (size_t size = 0; *at == '/'; at += size) {
        size = strcspn(++at, "/?#");
        if (!is_secret) {
            is_secret = g_utf8_strlen(at, (gssize)size) >= LONG_SEGMENT_CHARACTERS;
            g_string_append_printf(sieve->shown, "/%.*s", is_secret ? 0 : (int)size, at);
        }
        if (is_secret && size > 0)
            g_ptr_array_add(sieve->keys, g_strndup(at, size));
    }
    g_string_append(sieve->shown, is_secret ? MASK : "");
    return at;
}

static const char *sift_parameter(struct sieve *sieve, const char *at)
{
    size_t size = strcspn(at, "&#");
    /* With no value, or only base64's padding for one, what looks like a name is the key. */
    size_t name = strcspn(at, "=&#") + 1;
    if (name >= size || at[name] == '=')
        name = 0;
    if (size > 0) {
        g_string_append_printf(sieve->shown, "%.*s" MASK, (int)name, at);
        g_ptr_array_add(sieve->keys, g_strndup(at + name, size - name));
    }
    return at + size;
}

static struct sieve sift(const char *text)
{
    const char *at = strchr(text, ':') + 3;
    at += strcspn(at, "/?#");
    struct sieve sieve = {g_string_new_len(text, at - text),
                          g_ptr_array_new_with_free_func(g_free)};
    for (at = sift_path(&sieve, at); *at == '?' || *at == '&'; at = sift_parameter(&sieve, at + 1))
        g_string_append_c(sieve.shown, *at);
    return sieve;
}

GStrv url_keys(const char *text)
{
    struct sieve sieve = sift(text);
    g_string_free(sieve.shown, TRUE);
    g_ptr_array_add(sieve.keys, NULL);
    return (GStrv)g_ptr_array_free(sieve.keys, FALSE);
}

char *url_mask_keys(const char *text)
{
    struct sieve sieve = sift(text);
    g_ptr_array_unref(sieve.keys);
    return g_string_free(sieve.shown, FALSE);
}
