#include "inbox/rules/authenticity.h"

#include "inbox/rules/form.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

bool secret_equals(const char *secret, const char *given)
{
    unsigned char digests[2][SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)secret, strlen(secret), digests[0]);
    SHA256((const unsigned char *)given, strlen(given), digests[1]);
    return CRYPTO_memcmp(digests[0], digests[1], SHA256_DIGEST_LENGTH) == 0;
}

static struct verification check_token(const struct source *source, const char *given)
{
    if (!given || !*given)
        return (struct verification){VERDICT_UNSIGNED, source->token_header, .lacks = "token"};
    struct verification result = {.verdict = VERDICT_WRONG_KEY};
    for (size_t i = 0; source->tokens[i]; i++) {
        if (secret_equals(source->tokens[i], given))
            result = (struct verification){VERDICT_AUTHENTIC, .secret = i + 1};
    }
    return result;
}

/* Tries each verifier, and keeps in `best` the one that came nearest. */
static void try_content(const struct source *source, const struct sender_request *request,
                        struct span content, int64_t now, struct authenticity *best)
{
    static const int nearness[] = {[VERDICT_UNSIGNED] = 0,
                                   [VERDICT_WRONG_KEY] = 1,
                                   [VERDICT_STALE] = 2,
                                   [VERDICT_AUTHENTIC] = 3};
    struct verification *kept = &best->verification;
    for (size_t i = 0; i < source->verifier_count && kept->verdict != VERDICT_AUTHENTIC; i++) {
        struct verification found = verifier_examine(source->verifiers[i], now, content,
                                                     request->header, request->header_context);
        bool is_first = kept->verdict == VERDICT_UNSIGNED && !kept->header;
        if (is_first || nearness[found.verdict] > nearness[kept->verdict]) {
            *kept = found;
            best->id_header = verifier_id_header(source->verifiers[i]);
        }
    }
}

static int field_compare(const void *left, const void *right)
{
    const struct form_field *a = left;
    const struct form_field *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->value, b->value);
}

/* Each distinct name and value, sorted and run together. */
static bool append_fields(GString *content, struct span body)
{
    g_autoptr(GArray) fields = form_parse(body, NULL);
    if (!fields)
        return false;
    g_array_sort(fields, field_compare);
    for (guint i = 0; i < fields->len; i++) {
        const struct form_field *field = &g_array_index(fields, struct form_field, i);
        if (i == 0 || field_compare(field - 1, field) != 0)
            g_string_append(g_string_append(content, field->name), field->value);
    }
    return true;
}

static bool has_digest(struct span body, const char *expected)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)body.data, body.size);
    return strcmp(digest, expected) == 0;
}

/* Twilio signs the URL and then a form's fields. Any other body has its hash in the URL. */
static void try_twilio(const struct source *source, const struct sender_request *request,
                       struct span body, int64_t now, struct authenticity *best)
{
    /* Nothing is parsed for a request that has no signature. */
    try_content(source, request, span_of_text(""), now, best);
    if (best->verification.verdict == VERDICT_UNSIGNED)
        return;
    best->verification = (struct verification){.verdict = VERDICT_WRONG_KEY};

    g_autoptr(GArray) query = form_parse(span_of_text(request->query), NULL);
    const char *digest = form_get(query, "bodySHA256");
    best->is_form = !digest;
    g_autoptr(GString) rest = g_string_new(NULL);
    if (request->query)
        g_string_printf(rest, "?%s", request->query);
    if (digest ? !has_digest(body, digest) : !append_fields(rest, body))
        return;
    for (const char **url = source->signed_urls; *url; url++) {
        g_autofree char *content = g_strconcat(*url, rest->str, NULL);
        try_content(source, request, span_of_text(content), now, best);
    }
}

struct authenticity authenticity_of(const struct source *source,
                                    const struct sender_request *request, struct span body,
                                    int64_t now)
{
    struct authenticity best = {.verification.verdict = VERDICT_UNSIGNED};
    if (source->token_header)
        best.verification = check_token(source, sender_header(request, source->token_header));
    else if (source->dialect == DIALECT_TWILIO)
        try_twilio(source, request, body, now, &best);
    else
        try_content(source, request, body, now, &best);
    return best;
}
