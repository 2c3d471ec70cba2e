#include "common/rules/oauth.h"

#include "common/base/clock.h"
#include "common/json/document.h"

/* If the server does not say. Should it be less, the endpoint's 401 brings another. */
#define USUAL_LIFE_MS HOUR_MS
#define LONGEST_LIFE_MS DAY_MS
#define WIDEST_MARGIN_MS MINUTE_MS

static void add_parameter(GString *form, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(form, "&%s=", name);
    g_string_append_uri_escaped(form, value, NULL, FALSE);
}

char *oauth_form(json_object *auth, enum oauth_login login)
{
    GString *form = g_string_new("grant_type=client_credentials");
    add_parameter(form, "scope", json_get_text(auth, "scope"));
    add_parameter(form, "audience", json_get_text(auth, "audience"));
    if (login == OAUTH_IN_FORM) {
        add_parameter(form, "client_id", json_get_text(auth, "clientId"));
        add_parameter(form, "client_secret", json_get_text(auth, "clientSecret"));
    }
    return g_string_free(form, FALSE);
}

char *oauth_basic(json_object *auth)
{
    g_autoptr(GString) login = g_string_new(NULL);
    g_string_append_uri_escaped(login, json_get_text(auth, "clientId"), NULL, FALSE);
    g_string_append_c(login, ':');
    g_string_append_uri_escaped(login, json_get_text(auth, "clientSecret"), NULL, FALSE);
    g_autofree char *encoded = g_base64_encode((const guchar *)login->str, login->len);
    return g_strconcat("Basic ", encoded, NULL);
}

bool oauth_may_want_other_login(int http_status)
{
    return http_status == 400 || http_status == 401 || http_status == 403;
}

static bool is_token(json_object *token)
{
    int size = json_object_get_string_len(token);
    const char *text = json_object_get_string(token);
    for (int i = 0; i < size; i++) {
        if (!g_ascii_isprint(text[i]))
            return false;
    }
    return size > 0 && size <= OAUTH_MAX_TOKEN_BYTES;
}

/* Some servers write the number as a string, and some write 0 for a token that never expires. */
static int64_t life_of(json_object *expires_in)
{
    double seconds = json_object_get_double(expires_in);
    return seconds > 0 ? (int64_t)MIN(seconds * SECOND_MS, LONGEST_LIFE_MS) : USUAL_LIFE_MS;
}

bool oauth_read_grant(struct span answer, struct oauth_grant *grant, GError **error)
{
    g_autoptr(json_object) members = NULL;
    struct json_fault fault;
    if (!json_document_read(answer, &members, &fault) ||
        !json_object_is_type(members, json_type_object))
        return error_set(error, ERROR_INVALID, "its answer is not a JSON object");
    json_object *token = json_object_object_get(members, "access_token");
    if (!token)
        return error_set(error, ERROR_INVALID, "its answer has no access_token");
    if (!is_token(token))
        return error_set(error, ERROR_INVALID,
                         "its access_token is not 1 to %d characters of printable ASCII",
                         OAUTH_MAX_TOKEN_BYTES);
    const char *type = json_get_text(members, "token_type");
    if (type && g_ascii_strcasecmp(type, "Bearer") != 0)
        return error_set(error, ERROR_INVALID, "its token_type is not Bearer");
    int64_t life = life_of(json_object_object_get(members, "expires_in"));
    *grant = (struct oauth_grant){g_strdup(json_object_get_string(token)),
                                  life - MIN(life / 10, WIDEST_MARGIN_MS)};
    return true;
}
