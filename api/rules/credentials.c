#include "api/rules/credentials.h"

#include "common/base/clock.h"
#include "common/crypto/certificates.h"
#include "common/rules/url.h"

static const char *token_url_of(const struct webhook *webhook)
{
    return json_get_text(webhook->details->auth, "tokenUrl");
}

static bool is_same_server(const char *one, const char *other)
{
    g_autoptr(url_t) a = one ? url_parse(one, NULL) : NULL;
    g_autoptr(url_t) b = other ? url_parse(other, NULL) : NULL;
    return a && b && url_same_origin(a, b);
}

/* A token goes to the endpoint, and a certificate is shown to the token server too. */
static bool has_moved(const struct webhook *webhook, const struct webhook *old)
{
    const char *token_url = token_url_of(webhook);
    return !is_same_server(webhook->url, old->url) ||
           (token_url && !is_same_server(token_url, token_url_of(old)));
}

/* `object` is the webhook's `field`, and `stored` the old one's. */
static bool settle_secret(const char *field, const char *name, json_object *object,
                          json_object *stored, bool is_given, bool moves, GError **error)
{
    const char *value = json_get_text(object, name);
    if (!value || (is_given && strcmp(value, MASK) != 0))
        return true;
    if (!json_get_text(stored, name))
        return refuse_field(error, field, "%s has no stored value for " MASK " to keep", name);
    if (moves)
        return refuse_field(error, field,
                            "the url or the tokenUrl has another scheme, host or port, so give %s "
                            "again with its %s in place of " MASK ", or remove it",
                            field, name);
    json_set_text(object, name, json_get_text(stored, name));
    return true;
}

static bool check_auth(json_object *auth, GError **error)
{
    if (strcmp(json_get_text(auth, "type"), "oauth2") != 0)
        return refuse_field(error, "auth", "type must be oauth2");
    g_autofree char *text = g_strstrip(g_strdup(json_get_text(auth, "tokenUrl")));
    g_autoptr(url_t) url = url_parse(text, error);
    if (!url) {
        g_prefix_error(error, "tokenUrl ");
        return refusal_blame(error, "auth");
    }
    json_set_text(auth, "tokenUrl", text);
    return !url->credentials ||
           refuse_field(error, "auth",
                        "tokenUrl must hold no credentials; give clientId and clientSecret");
}

static bool blame_member(const char *name, GError **error)
{
    g_autoptr(GError) cause = g_steal_pointer(error);
    return refuse_field(error, "tls", "%s %s", name, cause->message);
}

/* Writes the certificates anew, so that a key which was pasted among them is never shown. One that
 * is stored already may have expired, and must not stand in the way of other changes. */
static bool keep_certificates(json_object *tls, json_object *stored, const char *name,
                              const certificates_t *certificates, int64_t expiry, int64_t now,
                              GError **error)
{
    g_autofree char *pem = certificates_write(certificates);
    json_set_text(tls, name, pem);
    return expiry > now || g_strcmp0(pem, json_get_text(stored, name)) == 0 ||
           refuse_field(error, "tls", "%s expired at %s", name, time_format(expiry).text);
}

static bool read_identity(json_object *tls, json_object *stored, int64_t now, GError **error)
{
    const char *chain_pem = json_get_text(tls, "certificate");
    const char *key_pem = json_get_text(tls, "key");
    if (!chain_pem)
        return !key_pem || refuse_field(error, "tls", "key needs its certificate");
    if (!key_pem && !strstr(chain_pem, "PRIVATE KEY"))
        return refuse_field(error, "tls", "certificate needs its key");
    g_autoptr(certificates_t) chain = certificates_read(chain_pem, error);
    if (!chain)
        return blame_member("certificate", error);
    g_autoptr(EVP_PKEY) key = private_key_read(key_pem ? key_pem : chain_pem, error);
    if (!key)
        return blame_member("key", error);
    if (!certificates_match_key(chain, key, error))
        return refusal_blame(error, "tls");

    g_autofree char *plain_key = private_key_write(key);
    g_autofree char *subject = certificate_subject(sk_X509_value(chain, 0));
    int64_t expiry = certificate_expiry(sk_X509_value(chain, 0));
    json_set_text(tls, "key", plain_key);
    json_set_text(tls, "subject", subject);
    json_set_time(tls, "expiresAt", expiry);
    return keep_certificates(tls, stored, "certificate", chain, expiry, now, error);
}

static bool read_roots(json_object *tls, json_object *stored, int64_t now, GError **error)
{
    if (!json_get_text(tls, "ca"))
        return true;
    g_autoptr(certificates_t) roots = certificates_read(json_get_text(tls, "ca"), error);
    if (!roots)
        return blame_member("ca", error);
    int64_t expiry = 0;
    for (int i = 0; i < sk_X509_num(roots); i++)
        expiry = MAX(expiry, certificate_expiry(sk_X509_value(roots, i)));
    json_set_time(tls, "caExpiresAt", expiry);
    return keep_certificates(tls, stored, "ca", roots, expiry, now, error);
}

static bool is_https(const char *url)
{
    return url && g_ascii_strncasecmp(url, "https:", strlen("https:")) == 0;
}

static bool settle_tls(struct webhook *webhook, const struct webhook *old, bool is_given,
                       int64_t now, GError **error)
{
    json_object *tls = webhook->details->tls;
    json_object *stored = old->details->tls;
    if (!is_https(webhook->url) && !is_https(token_url_of(webhook)))
        return refuse_field(error, "tls", "needs a url that starts with https");
    return settle_secret("tls", "key", tls, stored, is_given, has_moved(webhook, old), error) &&
           (!is_given ||
            (read_identity(tls, stored, now, error) && read_roots(tls, stored, now, error)));
}

static bool settle_auth(struct webhook *webhook, const struct webhook *old, bool is_given,
                        GError **error)
{
    json_object *auth = webhook->details->auth;
    return (!is_given || check_auth(auth, error)) &&
           settle_secret("auth", "clientSecret", auth, old->details->auth, is_given,
                         has_moved(webhook, old), error);
}

bool credentials_settle(struct webhook *webhook, const struct webhook *old, json_object *changes,
                        int64_t now, GError **error)
{
    struct webhook_details *details = webhook->details;
    if (details->tls && json_object_object_length(details->tls) == 0)
        g_clear_pointer(&details->tls, json_object_put);
    return (!details->auth || settle_auth(webhook, old, input_has(changes, "auth"), error)) &&
           (!details->tls || settle_tls(webhook, old, input_has(changes, "tls"), now, error));
}
