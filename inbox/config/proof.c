#include "inbox/config/proof.h"

#define MAX_PREFIXES 4

static void refuse_keys(struct node node, const char *const *keys, const char *scheme)
{
    for (; *keys; keys++) {
        if (node_member(node, *keys).value)
            node_fail(node_member(node, *keys), "does not go with the signature %s", scheme);
    }
}

static void read_token(struct node node, const char **secrets, struct source *source)
{
    refuse_keys(node,
                (const char *[]){"signedContent", "signatureFormat", "timestampHeader", "algorithm",
                                 "headerPrefix", NULL},
                "token");
    source->token_header = read_header_name(node_required(node_member(node, "signatureHeader")));
    source->tokens = secrets;
    if (!*secrets)
        node_fail(node_member(node, "secrets"), "there must be at least one secret");
}

static enum hmac_algorithm read_algorithm(struct node node)
{
    static const char *const names[] = {
        [HMAC_SHA256] = "sha256", [HMAC_SHA1] = "sha1", [HMAC_SHA512] = "sha512"};
    const char *name = node_text(node, names[HMAC_SHA256]);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return (enum hmac_algorithm)i;
    }
    node_fail(node, "must be sha256, sha1 or sha512");
    return HMAC_SHA256;
}

/* One text, or a list of them. */
static const char **read_prefixes(struct node node)
{
    bool is_list = json_object_is_type(node.value, json_type_array);
    const char **prefixes = is_list ? node_texts(node) : node_new(node, const char *, 2);
    if (!is_list)
        prefixes[0] = node_text(node, "webhook");
    size_t count = g_strv_length((char **)prefixes);
    if (count == 0 || count > MAX_PREFIXES)
        node_fail(node, "must hold 1 to %d prefixes", MAX_PREFIXES);
    for (size_t i = 0; i < count; i++) {
        if (!g_regex_match_simple("^[A-Za-z0-9]+(-[A-Za-z0-9]+)*\\z", prefixes[i], 0, 0))
            node_fail(node, "must be letters and digits, with hyphens between, such as svix");
    }
    return prefixes;
}

static const char *prefixed(struct node node, const char *prefix, const char *rest)
{
    g_autofree char *name = g_strconcat(prefix, rest, NULL);
    return node_keep(node, g_ascii_strdown(name, -1));
}

static void add_verifier(struct node secrets, const struct signature_layout *layout,
                         struct source *source)
{
    if (secrets.reader->mistake)
        return; /* the layout may be unsound */
    g_autoptr(GError) error = NULL;
    struct verifier *verifier = verifier_for_layout(layout, node_texts(secrets), &error);
    node_fail_with(secrets, &error);
    if (verifier)
        source->verifiers[source->verifier_count++] =
            node_keep_with(secrets, verifier, (GDestroyNotify)verifier_free);
}

static void read_verifiers(struct node node, struct node secrets, struct source *source)
{
    struct signature_options options = read_signature(node, "standard, ed25519, hmac or token");
    bool is_hmac = options.scheme == SIGNATURE_HMAC;
    if (!is_hmac)
        refuse_keys(node, (const char *[]){"algorithm", NULL},
                    signature_scheme_name(options.scheme));
    struct signature_layout layout = signature_layout_of(&options);
    layout.algorithm = read_algorithm(node_member(node, "algorithm"));
    const char *own_id = is_hmac ? read_header_name(node_member(node, "idHeader")) : NULL;
    source->id_is_prefixed = !node_member(node, "idHeader").value;

    const char **prefixes = read_prefixes(node_member(node, "headerPrefix"));
    source->verifiers = node_new(node, struct verifier *, MAX_PREFIXES + 2);
    for (const char **prefix = prefixes; *prefix; prefix++) {
        layout.id_header = own_id ? own_id : prefixed(node, *prefix, "-id");
        if (!is_hmac) {
            layout.options.timestamp_header = prefixed(node, *prefix, "-timestamp");
            layout.options.signature_header = prefixed(node, *prefix, "-signature");
        }
        add_verifier(secrets, &layout, source);
    }
    if (!is_hmac && options.signature_header) {
        const char *named_id = read_header_name(node_member(node, "idHeader"));
        layout.id_header = named_id ? named_id : layout.id_header;
        layout.options.signature_header = read_header_name(node_member(node, "signatureHeader"));
        if (options.timestamp_header)
            layout.options.timestamp_header =
                read_header_name(node_member(node, "timestampHeader"));
        add_verifier(secrets, &layout, source);
    }
    /* Twilio signs with SHA-256 under a shared key. The signature's length tells which it is. */
    layout.algorithm = HMAC_SHA256;
    if (source->dialect == DIALECT_TWILIO)
        add_verifier(secrets, &layout, source);
}

void read_proof(struct node node, struct source *source)
{
    struct node secrets = node_required(node_member(node, "secrets"));
    if (strcmp(node_text(node_member(node, "signature"), ""), "token") == 0)
        read_token(node, node_texts(secrets), source);
    else
        read_verifiers(node, secrets, source);
}

void read_public_url(struct node node, struct source *source)
{
    const char *text = node_text(node, NULL);
    g_autoptr(GUri) uri = text ? g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL) : NULL;
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    bool is_https = strcmp(scheme, "https") == 0;
    if (!(is_https || strcmp(scheme, "http") == 0) || !g_uri_get_host(uri)) {
        if (text)
            node_fail(node, "must be the URL that Twilio calls, such as https://example.com/in/%s",
                      source->name);
        return;
    }
    g_autofree char *route = g_strconcat(SOURCE_ROUTE, source->name, NULL);
    const char *path = g_uri_get_path(uri);
    const char *paths[] = {*path ? path : "/", strlen(path) <= 1 ? route : NULL, NULL};
    /* Twilio signs some requests with the port, and some without. */
    int usual_port = is_https ? 443 : 80;
    int ports[] = {-1, g_uri_get_port(uri) < 0 ? usual_port : g_uri_get_port(uri)};

    const char **url = source->signed_urls = node_new(node, const char *, 2 * 2 + 1);
    for (const char **each = paths; *each; each++) {
        for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
            *url++ = node_keep(node, g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL,
                                                g_uri_get_host(uri), ports[i], *each, NULL, NULL));
    }
}
