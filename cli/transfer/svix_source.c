/* Svix's applications as accounts, and their endpoints as webhooks that behave as they did. */
#include "cli/transfer/sources.h"

#include "cli/client/session.h"
#include "cli/command.h"
#include "cli/output/progress.h"
#include "cli/transfer/svix_client.h"

#define APPLICATIONS "/api/v1/app"
#define ENDPOINTS APPLICATIONS "/{}/endpoint"

struct reading {
    struct svix_client *client;
    struct plan *plan;
    struct progress progress;
    size_t count;
};

/* An endpoint, and what Svix gives at routes of their own. */
struct endpoint {
    json_object *settings;
    json_object *secret;
    json_object *headers;
    json_object *transformation;
};

static json_object *member(json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

/* Older servers have the second name. */
static json_object *either(json_object *object, const char *name, const char *older_name)
{
    return member(object, name) ? member(object, name) : member(object, older_name);
}

static bool has_items(json_object *list)
{
    return json_object_is_type(list, json_type_array) && json_object_array_length(list) > 0;
}

static void copy(json_object *row, const char *name, json_object *value)
{
    json_object_object_add(row, name, json_object_get(value));
}

static const char *own_id(json_object *object)
{
    return json_object_get_string(either(object, "uid", "id"));
}

static json_object *account_row(json_object *application)
{
    json_object *row = json_object_new_object();
    json_set_text(row, "account", own_id(application));
    copy(row, "accountName", member(application, "name"));
    copy(row, "accountMetadata", member(application, "metadata"));
    return row;
}

static void add_secret(json_object *row, const char *key)
{
    bool is_asymmetric = g_str_has_prefix(key, "whsk_") || g_str_has_prefix(key, "whpk_");
    bool is_bare = !is_asymmetric && !g_str_has_prefix(key, "whsec_");
    g_autofree char *secret = g_strconcat(is_bare ? "whsec_" : "", key, NULL);
    json_set_text(row, "signature", is_asymmetric ? "ed25519" : "standard");
    if (!g_str_has_prefix(key, "whpk_"))
        json_set_text(row, "secret", secret);
}

static json_object *webhook_row(json_object *application, const struct endpoint *endpoint)
{
    json_object *settings = endpoint->settings;
    json_object *row = json_object_new_object();
    json_set_text(row, "account", own_id(application));
    json_set_text(row, "uid", own_id(settings));
    copy(row, "url", member(settings, "url"));
    const char *description = json_get_text(settings, "description");
    json_set_text(row, "description", description && *description ? description : NULL);
    copy(row, "metadata", member(settings, "metadata"));
    json_object *types = either(settings, "eventTypes", "filterTypes");
    copy(row, "events", has_items(types) ? types : NULL);
    json_object *rate = either(settings, "throttleRate", "rateLimit");
    copy(row, "ratePerSecond", rate ? rate : either(application, "throttleRate", "rateLimit"));
    add_secret(row, json_get_text(endpoint->secret, "key"));

    /* Svix sends one set or the other, by its customer's plan, and does not say which. */
    json_object *prefixes = json_object_new_array();
    json_object_array_add(prefixes, json_object_new_string("webhook"));
    json_object_array_add(prefixes, json_object_new_string("svix"));
    json_object_object_add(row, "headerPrefix", prefixes);
    json_set_text(row, "retryPolicy", "persistent");
    return row;
}

/* What would have the webhook send other requests than Svix does. The caller frees it. */
static char *what_is_left_behind(const struct endpoint *endpoint)
{
    GString *all = g_string_new(NULL);
    json_object *channels = member(endpoint->settings, "channels");
    json_object *hidden = member(endpoint->headers, "sensitive");
    if (has_items(channels))
        g_string_append_printf(all, "; it listens only to the channels %s", json_text(channels));
    if (has_items(hidden))
        g_string_append_printf(all, "; Svix hides the values of its headers %s", json_text(hidden));
    if (json_object_get_boolean(member(endpoint->transformation, "enabled")))
        g_string_append(all, "; it has a transformation");
    if (g_str_has_prefix(json_get_text(endpoint->secret, "key"), "whpk_"))
        g_string_append(all, "; Svix keeps its private key, so it gets a new one");
    return g_string_free(all, all->len == 0);
}

/* One that needs finishing by hand starts disabled, and a later import leaves that work alone. */
static void add_endpoint(struct reading *reading, json_object *application,
                         const struct endpoint *endpoint)
{
    g_autofree char *name = g_strdup_printf("application %s, endpoint %s", own_id(application),
                                            own_id(endpoint->settings));
    g_autoptr(json_object) row = webhook_row(application, endpoint);
    g_autoptr(json_object) if_new = json_object_new_object();
    g_autofree char *left_behind = what_is_left_behind(endpoint);
    bool is_disabled = json_object_get_boolean(member(endpoint->settings, "disabled"));
    json_set_bool(left_behind && !is_disabled ? if_new : row, "enabled",
                  !left_behind && !is_disabled);
    copy(has_items(member(endpoint->headers, "sensitive")) ? if_new : row, "headers",
         member(endpoint->headers, "headers"));
    if (left_behind) {
        progress_clear(&reading->progress);
        command_fail("%s: starts disabled, for you to finish%s", name, left_behind);
    }
    plan_add_row(reading->plan, (struct origin){++reading->count, name}, row, if_new);
}

static json_object *read_part(struct reading *reading, char *const *ids, const char *part,
                              bool optional, GError **error)
{
    g_autofree char *base = path_fill(ENDPOINTS "/{}/", ids);
    g_autofree char *path = g_strconcat(base, part, NULL);
    return svix_get(reading->client, path, optional, error);
}

static bool read_endpoint(struct reading *reading, json_object *application, json_object *settings,
                          GError **error)
{
    char *const ids[] = {(char *)json_get_text(application, "id"),
                         (char *)json_get_text(settings, "id")};
    g_autoptr(json_object) secret = read_part(reading, ids, "secret", false, error);
    g_autoptr(json_object) headers =
        secret ? read_part(reading, ids, "headers", false, error) : NULL;
    g_autoptr(json_object) transformation =
        headers ? read_part(reading, ids, "transformation", true, error) : NULL;
    if (!transformation)
        return false;
    if (!json_get_text(secret, "key"))
        return error_set(error, ERROR_INVALID, "Svix: endpoint %s has no secret", ids[1]);
    add_endpoint(reading, application,
                 &(struct endpoint){settings, secret, headers, transformation});
    return true;
}

static bool read_application(struct reading *reading, json_object *application, GError **error)
{
    g_autofree char *name = g_strconcat("application ", own_id(application), NULL);
    g_autoptr(json_object) row = account_row(application);
    plan_add_row(reading->plan, (struct origin){++reading->count, name}, row, NULL);

    g_autofree char *path =
        path_fill(ENDPOINTS, (char *[]){(char *)json_get_text(application, "id")});
    g_autoptr(json_object) endpoints = svix_list(reading->client, path, error);
    for (size_t i = 0; endpoints && i < json_object_array_length(endpoints); i++) {
        if (!read_endpoint(reading, application, json_object_array_get_idx(endpoints, i), error))
            return false;
    }
    return endpoints != NULL;
}

bool svix_source_read(const struct settings *settings, const char *url, const char *token,
                      struct plan *plan, GError **error)
{
    g_autoptr(svix_client_t) client = svix_client_new(settings, url, token);
    g_autoptr(json_object) applications = svix_list(client, APPLICATIONS, error);
    if (!applications)
        return false;
    size_t total = json_object_array_length(applications);
    struct reading reading = {
        client, plan, {.what = "applications read", .total = (int64_t)total}, 0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < total; i++) {
        progress_show(&reading.progress, (int64_t)i);
        is_read = read_application(&reading, json_object_array_get_idx(applications, i), error);
    }
    progress_clear(&reading.progress);
    return is_read;
}
