#include "dispatcher/http/endpoint.h"

#include "common/db/secrets.h"

static void add_header(struct endpoint *endpoint, const char *name, const char *value)
{
    /* To libcurl, "name:" removes a header and "name;" sends it empty. */
    g_autofree char *line = g_strconcat(name, *value ? ": " : ";", value, NULL);
    endpoint->headers = curl_slist_append(endpoint->headers, line);
    mask_add_header(endpoint->mask, name, value);
}

static bool prepare(struct endpoint *endpoint, const webhook_secrets *secrets, GError **error)
{
    const struct webhook *webhook = endpoint->webhook;
    endpoint->url = url_parse(*secrets->url ? secrets->url : webhook->url, error);
    if (!endpoint->url) {
        g_prefix_error(error, "its url ");
        return false;
    }
    const char *previous = *secrets->previous_secret ? secrets->previous_secret : NULL;
    endpoint->signer = signer_new(&webhook->signature, secrets->secret, previous,
                                  webhook->rotation_ends_at, error);

    for (size_t i = 0; i < secrets->n_headers; i++)
        add_header(endpoint, secrets->headers[i]->name, secrets->headers[i]->value);
    mask_add_url(endpoint->mask, endpoint->url);
    mask_add(endpoint->mask, secrets->secret);
    mask_add(endpoint->mask, secrets->previous_secret);
    return endpoint->signer != NULL;
}

static struct endpoint *endpoint_blank(struct webhook *webhook)
{
    struct endpoint *endpoint = g_rc_box_new0(struct endpoint);
    endpoint->webhook = webhook_ref(webhook);
    endpoint->headers = curl_slist_append(NULL, "Expect:");
    endpoint->mask = mask_new();
    return endpoint;
}

/* A token that was got for one URL is not sent to the next. */
static char *identity_of(const struct endpoint *endpoint, json_object *credentials)
{
    g_autofree char *all = g_strjoin("\n", uuid_format(&endpoint->webhook->id).text,
                                     endpoint->url->text, json_text(credentials), NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

/* A private endpoint often has a public token server, so that may have the fleet's roots too. */
static bool prepare_token_server(struct endpoint *endpoint, json_object *credentials,
                                 GError **error)
{
    json_object *auth = json_object_object_get(credentials, "auth");
    if (g_strcmp0(json_get_text(auth, "type"), "oauth2") != 0)
        return error_set(error, ERROR_INTERNAL, "its auth needs a later release");
    g_autofree char *basic = oauth_basic(auth);
    struct endpoint *server = endpoint_blank(endpoint->webhook);
    endpoint->token_server = g_new(struct token_server, 1);
    *endpoint->token_server = (struct token_server){
        server,
        identity_of(endpoint, credentials),
        g_strconcat("Authorization: ", basic, NULL),
        {[OAUTH_IN_HEADER] = oauth_form(auth, OAUTH_IN_HEADER),
         [OAUTH_IN_FORM] = oauth_form(auth, OAUTH_IN_FORM)},
    };
    g_autofree char *owner = g_strconcat(uuid_format(&endpoint->webhook->id).text, " tokens", NULL);
    server->tls = client_tls_new(json_object_object_get(credentials, "tls"), owner, true);
    add_header(server, "Accept", "application/json");
    mask_add_header(server->mask, "Authorization", basic);
    mask_add(server->mask, json_get_text(auth, "clientSecret"));
    mask_add(endpoint->mask, json_get_text(auth, "clientSecret"));
    server->url = url_parse(json_get_text(auth, "tokenUrl"), error);
    return server->url != NULL;
}

static void token_server_free(struct token_server *server)
{
    endpoint_unref(server->endpoint);
    g_free(server->identity);
    g_free(server->basic);
    g_free(server->forms[OAUTH_IN_HEADER]);
    g_free(server->forms[OAUTH_IN_FORM]);
    g_free(server);
}

static bool prepare_credentials(struct endpoint *endpoint, const struct vault *vault,
                                GError **error)
{
    g_autoptr(json_object) credentials = NULL;
    if (!webhook_credentials_open(endpoint->webhook, vault, &credentials, error))
        return false;
    if (!credentials)
        return true;
    endpoint->tls = client_tls_new(json_object_object_get(credentials, "tls"),
                                   uuid_format(&endpoint->webhook->id).text, false);
    return !json_object_object_get(credentials, "auth") ||
           prepare_token_server(endpoint, credentials, error);
}

struct endpoint *endpoint_new(struct webhook *webhook, const struct vault *vault, GError **error)
{
    g_autoptr(webhook_secrets) secrets =
        webhook_secrets_open(vault, &webhook->id, webhook->secrets, error);
    if (!secrets)
        return NULL;
    struct endpoint *endpoint = endpoint_blank(webhook);
    if (prepare(endpoint, secrets, error) && prepare_credentials(endpoint, vault, error))
        return endpoint;
    endpoint_unref(endpoint);
    return NULL;
}

struct endpoint *endpoint_ref(struct endpoint *endpoint)
{
    return g_rc_box_acquire(endpoint);
}

static void endpoint_clear(void *box)
{
    struct endpoint *endpoint = box;
    webhook_unref(endpoint->webhook);
    g_clear_pointer(&endpoint->url, url_free);
    g_clear_pointer(&endpoint->signer, signer_free);
    g_clear_pointer(&endpoint->tls, client_tls_free);
    g_clear_pointer(&endpoint->token_server, token_server_free);
    mask_free(endpoint->mask);
    curl_slist_free_all(endpoint->headers);
}

void endpoint_unref(struct endpoint *endpoint)
{
    g_rc_box_release_full(endpoint, endpoint_clear);
}
