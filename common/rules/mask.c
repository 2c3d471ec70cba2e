#include "common/rules/mask.h"

#include "common/rules/spelling.h"

#include <stdlib.h>

#define SHORTEST 4
#define STRETCH sizeof(uint64_t)
#define FILTER_BITS 15

G_STATIC_ASSERT(MASK_MAX_SNIPPET + MASK_LOOKAHEAD <= READING_MAX_BYTES);

/* Secrets are held folded. A dispatcher has thousands of these, so the index is made anew for each
 * answer. */
struct mask {
    GString *long_ones;    /* each ended by a NUL */
    GPtrArray *short_ones; /* or NULL */
};

struct mask *mask_new(void)
{
    struct mask *mask = g_new0(struct mask, 1);
    mask->long_ones = g_string_new(NULL);
    return mask;
}

void mask_free(struct mask *mask)
{
    g_string_free(mask->long_ones, TRUE);
    g_clear_pointer(&mask->short_ones, g_ptr_array_unref);
    g_free(mask);
}

/* A form spells a space as a plus. */
static void fold(char *folded, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        folded[i] = (char)(text[i] == '+'             ? ' '
                           : g_ascii_isupper(text[i]) ? text[i] | ' '
                                                      : text[i]);
}

static void add_spelling(struct mask *mask, struct span secret)
{
    g_autofree char *folded = g_malloc0(secret.size + 1);
    fold(folded, secret.data, secret.size);
    if (secret.size >= STRETCH) {
        if (!memmem(mask->long_ones->str, mask->long_ones->len, folded, secret.size))
            g_string_append_len(mask->long_ones, folded, (gssize)secret.size + 1);
        return;
    }
    /* Any JSON answer has these. */
    static const char *const literals[] = {"true", "false", "null", NULL};
    if (secret.size < SHORTEST || g_strv_contains(literals, folded))
        return;
    if (!mask->short_ones)
        mask->short_ones = g_ptr_array_new_with_free_func(g_free);
    if (!g_ptr_array_find_with_equal_func(mask->short_ones, folded, g_str_equal, NULL))
        g_ptr_array_add(mask->short_ones, g_steal_pointer(&folded));
}

/* A secret may itself hold what reads as an escape. */
static void add_with_escapes_undone(struct mask *mask, struct span secret)
{
    add_spelling(mask, secret);
    for (size_t at = 0; at < secret.size; at += READING_MAX_BYTES - STRETCH) {
        struct reading raw;
        struct reading plain;
        reading_of_text(&raw, span_of(secret.data + at, secret.size - at));
        if (reading_unescape(&raw, &plain) == &plain)
            add_spelling(mask, span_of(plain.bytes, plain.size));
    }
}

void mask_add(struct mask *mask, const char *secret)
{
    add_with_escapes_undone(mask, span_of_text(secret));
    if (g_str_is_ascii(secret))
        return;
    /* Many servers take a header's bytes for Latin-1. */
    g_autoptr(GString) misread = g_string_new(NULL);
    for (const char *at = secret; *at; at++)
        g_string_append_unichar(misread, (guchar)*at);
    add_with_escapes_undone(mask, span_of(misread->str, misread->len));
}

/* "user:password". Without a password, the user is the key. */
static void add_login(struct mask *mask, const char *login)
{
    const char *colon = strchr(login, ':');
    g_autofree char *user = g_strndup(login, strcspn(login, ":"));
    mask_add(mask, login);
    mask_add(mask, colon && colon[1] ? colon + 1 : user);
}

static bool is_among(const char *word, size_t size, const char *const *words)
{
    for (; *words; words++) {
        if (strlen(*words) == size && g_ascii_strncasecmp(word, *words, size) == 0)
            return true;
    }
    return false;
}

void mask_add_header(struct mask *mask, const char *name, const char *value)
{
    static const char *const open_headers[] = {
        "User-Agent", "Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", NULL};
    static const char *const schemes[] = {"Basic", "Bearer", "Token", NULL};
    if (is_among(name, strlen(name), open_headers))
        return;
    size_t first = strcspn(value, " ");
    const char *secret =
        value[first] && is_among(value, first, schemes) ? value + first + 1 : value;
    mask_add(mask, secret);

    /* A short part, such as one cookie's value, can come back alone. */
    g_auto(GStrv) parts = g_strsplit_set(secret, " =:;,\"", -1);
    for (char **part = *parts ? parts + 1 : parts; *part; part++) {
        if (strlen(*part) < STRETCH)
            add_spelling(mask, span_of_text(*part));
    }
    if (g_ascii_strncasecmp(value, "Basic ", strlen("Basic ")) == 0) {
        size_t size = 0;
        g_autofree guchar *decoded = g_base64_decode(secret, &size);
        g_autofree char *login = g_strndup((const char *)decoded, size);
        add_login(mask, login ? login : "");
    }
}

void mask_add_url(struct mask *mask, const struct url *url)
{
    if (url->credentials)
        add_login(mask, url->credentials);
    g_auto(GStrv) keys = url_keys(url->text);
    for (char **key = keys; *key; key++)
        mask_add(mask, *key);
}

bool mask_is_blind_to(const char *encoding)
{
    /* Some servers name a character set there. */
    return encoding && g_regex_match_simple("gzip|deflate|compress|zstd|\\bbr\\b", encoding,
                                            G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* One answer's search for stretches of the long secrets. Most answers get no further than the
 * filter, which says of nearly every other stretch that it is none of those. */
struct hunt {
    const struct mask *mask;
    char *answer;
    uint8_t filter[(1 << FILTER_BITS) / 8];
    GArray *stretches; /* sorted; NULL until needed */
};

static uint64_t stretch_at(const char *text)
{
    uint64_t stretch = 0;
    memcpy(&stretch, text, STRETCH);
    return stretch;
}

static size_t bit_of(uint64_t stretch)
{
    return stretch * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FILTER_BITS);
}

static int stretch_compare(const void *left, const void *right)
{
    return memcmp(left, right, STRETCH);
}

static bool is_secret(struct hunt *hunt, const char *text)
{
    size_t bit = bit_of(stretch_at(text));
    if (!(hunt->filter[bit / 8] >> bit % 8 & 1))
        return false;
    if (!hunt->stretches) {
        const GString *secrets = hunt->mask->long_ones;
        hunt->stretches = g_array_sized_new(FALSE, FALSE, STRETCH, (guint)secrets->len);
        for (size_t i = 0; i + STRETCH <= secrets->len; i++)
            g_array_append_vals(hunt->stretches, secrets->str + i, 1);
        g_array_sort(hunt->stretches, stretch_compare);
    }
    return bsearch(text, hunt->stretches->data, hunt->stretches->len, STRETCH, stretch_compare);
}

static void blot(struct hunt *hunt, const struct reading *reading, size_t start, size_t size)
{
    size_t from = reading->from[start];
    memset(hunt->answer + from, '*', reading->to[start + size - 1] - from);
}

static void search(struct hunt *hunt, const struct reading *reading)
{
    char text[READING_MAX_BYTES];
    fold(text, reading->bytes, reading->size);
    for (size_t i = 0; i + STRETCH <= reading->size; i++) {
        if (is_secret(hunt, text + i))
            blot(hunt, reading, i, STRETCH);
    }
    const GPtrArray *short_ones = hunt->mask->short_ones;
    const char *end = text + reading->size;
    for (guint i = 0; short_ones && i < short_ones->len; i++) {
        struct span secret = span_of_text(short_ones->pdata[i]);
        for (const char *at = text; (at = memmem(at, (size_t)(end - at), secret.data, secret.size));
             at++)
            blot(hunt, reading, (size_t)(at - text), secret.size);
    }
}

static size_t shortest_of(const struct mask *mask)
{
    return mask->short_ones ? SHORTEST : STRETCH;
}

static void search_decoded(void *hunt, const struct reading *decoded)
{
    struct reading plain;
    search(hunt, decoded);
    if (reading_unescape(decoded, &plain) == &plain)
        search(hunt, &plain);
}

static void search_readings(struct hunt *hunt, struct span answer)
{
    struct reading raw;
    struct reading room;
    reading_of_text(&raw, answer);
    search(hunt, &raw);
    const struct reading *plain = reading_unescape(&raw, &room);
    if (plain != &raw)
        search(hunt, plain);
    reading_decode_runs(plain, shortest_of(hunt->mask), search_decoded, hunt);
}

void mask_blot(const struct mask *mask, GString *answer)
{
    if (answer->len >= shortest_of(mask)) {
        struct hunt hunt = {.mask = mask, .answer = answer->str};
        for (size_t i = 0; i + STRETCH <= mask->long_ones->len; i++) {
            size_t bit = bit_of(stretch_at(mask->long_ones->str + i));
            hunt.filter[bit / 8] |= (uint8_t)(1 << bit % 8);
        }
        search_readings(&hunt, span_of(answer->str, answer->len));
        g_clear_pointer(&hunt.stretches, g_array_unref);
    }
}

void mask_snippet(const struct mask *mask, GString *answer, size_t size)
{
    mask_blot(mask, answer);
    g_string_truncate(answer, MIN(size, MASK_MAX_SNIPPET));
}
