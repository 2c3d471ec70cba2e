#include "common/tracing/config.h"

#include "common/base/text.h"
#include "common/rules/url.h"

#define OTLP "OTEL_EXPORTER_OTLP_"
#define PARENT_BASED "parentbased_"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-/"

/* The fleet's own prefix outranks what a platform gives every process. Empty counts as unset. */
static const char *variable(char **environment, const char *name)
{
    g_autofree char *ours = g_strconcat("HOOKFLEET_", name, NULL);
    const char *value = g_environ_getenv(environment, ours);
    value = value && *value ? value : g_environ_getenv(environment, name);
    return value && *value ? value : NULL;
}

static bool variable_is(char **environment, const char *name, const char *word)
{
    return g_ascii_strcasecmp(variable(environment, name) ?: "", word) == 0;
}

/* The one for traces, or else the one for every signal. */
static const char *otlp_variable(char **environment, const char *name)
{
    g_autofree char *narrow = g_strconcat(OTLP "TRACES_", name, NULL);
    g_autofree char *wide = g_strconcat(OTLP, name, NULL);
    return variable(environment, narrow) ?: variable(environment, wide);
}

static bool read_url(char **environment, struct tracing_config *config, GError **error)
{
    const char *protocol = otlp_variable(environment, "PROTOCOL");
    if (protocol && g_ascii_strncasecmp(protocol, "http/", strlen("http/")) != 0)
        return error_set(error, ERROR_INVALID,
                         OTLP "PROTOCOL must be http/protobuf, which is usually on port 4318");
    g_autofree char *given = g_strstrip(g_strdup(otlp_variable(environment, "ENDPOINT")));
    const char *path = g_str_has_suffix(given, "/") ? "v1/traces" : "/v1/traces";
    config->url =
        g_strconcat(given, variable(environment, OTLP "TRACES_ENDPOINT") ? "" : path, NULL);
    g_autoptr(url_t) url = url_parse(config->url, error);
    g_prefix_error(error, OTLP "ENDPOINT ");
    return url != NULL;
}

static bool is_plain_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (g_ascii_iscntrl(*at))
            return false;
    }
    return g_utf8_validate(text, -1, NULL);
}

/* "name=value,name=value", with each value percent-encoded. `text` may be NULL. */
static bool read_pairs(const char *what, const char *text, GHashTable *pairs, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(text ?: "", ",\n", -1);
    for (int i = 0; items[i]; i++) {
        g_auto(GStrv) sides = g_strsplit(g_strstrip(items[i]), "=", 2);
        if (!sides[0])
            continue;
        const char *name = g_strstrip(sides[0]);
        g_autofree char *value =
            sides[1] ? g_uri_unescape_string(g_strstrip(sides[1]), NULL) : NULL;
        if (!*name || name[strspn(name, NAME_CHARACTERS)] || !value || !is_plain_text(value))
            return error_set(error, ERROR_INVALID,
                             "item %d of %s is not NAME=VALUE, with the value percent-encoded",
                             i + 1, what);
        g_hash_table_replace(pairs, g_strdup(name), g_strdup(value));
    }
    return true;
}

static GHashTable *pairs_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_header(void *name, void *value, void *lines)
{
    g_ptr_array_add(lines, g_strconcat(name, ": ", value, NULL));
}

static bool read_headers(char **environment, struct tracing_config *config, GError **error)
{
    const char *path = otlp_variable(environment, "HEADERS_FILE");
    g_autofree char *text =
        path ? text_read_file(path, error) : g_strdup(otlp_variable(environment, "HEADERS") ?: "");
    g_autoptr(GHashTable) headers = pairs_new();
    if (!text || !read_pairs(OTLP "HEADERS", text, headers, error))
        return false;
    add_header("Content-Type", "application/x-protobuf", config->headers);
    g_hash_table_foreach(headers, add_header, config->headers);
    g_ptr_array_add(config->headers, NULL);
    return true;
}

static bool read_roots(char **environment, struct tracing_config *config, GError **error)
{
    const char *path = otlp_variable(environment, "CERTIFICATE");
    config->roots = path ? trust_load(path, error) : NULL;
    g_prefix_error(error, OTLP "CERTIFICATE: ");
    return !path || config->roots;
}

static void describe(struct tracing_config *config, const char *name, const char *value)
{
    g_hash_table_replace(config->resource, g_strdup(name), g_utf8_make_valid(value, -1));
}

static bool read_resource(char **environment, struct tracing_config *config, GError **error)
{
    describe(config, "service.name", "hookfleet");
    describe(config, "service.version", HOOKFLEET_VERSION);
    describe(config, "host.name", g_get_host_name());
    const char *list = "OTEL_RESOURCE_ATTRIBUTES";
    if (!read_pairs(list, variable(environment, list), config->resource, error))
        return false;
    const char *service = variable(environment, "OTEL_SERVICE_NAME");
    if (service)
        describe(config, "service.name", service);
    return true;
}

static bool read_sampler(char **environment, struct sampler *sampler, GError **error)
{
    g_autofree char *name = g_ascii_strdown(
        variable(environment, "OTEL_TRACES_SAMPLER") ?: PARENT_BASED "always_on", -1);
    sampler->follows_parent = g_str_has_prefix(name, PARENT_BASED);
    const char *kind = name + (sampler->follows_parent ? strlen(PARENT_BASED) : 0);
    sampler->ratio = strcmp(kind, "always_on") == 0;
    if (strcmp(kind, "always_on") == 0 || strcmp(kind, "always_off") == 0)
        return true;
    if (strcmp(kind, "traceidratio") != 0)
        return error_set(error, ERROR_INVALID,
                         "OTEL_TRACES_SAMPLER must be always_on, always_off or traceidratio, or "
                         "one of those after " PARENT_BASED);
    char *end = NULL;
    sampler->ratio = g_ascii_strtod(variable(environment, "OTEL_TRACES_SAMPLER_ARG") ?: "1", &end);
    return (!*end && sampler->ratio >= 0 && sampler->ratio <= 1) ||
           error_set(error, ERROR_INVALID,
                     "OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1, such as 0.01");
}

struct tracing_config *tracing_config_read(char **environment, GError **error)
{
    if (!otlp_variable(environment, "ENDPOINT") ||
        variable_is(environment, "OTEL_SDK_DISABLED", "true") ||
        variable_is(environment, "OTEL_TRACES_EXPORTER", "none"))
        return NULL;
    struct tracing_config *config = g_new(struct tracing_config, 1);
    *config = (struct tracing_config){.headers = g_ptr_array_new_with_free_func(g_free),
                                      .resource = pairs_new()};
    if (!read_url(environment, config, error) || !read_headers(environment, config, error) ||
        !read_roots(environment, config, error) || !read_resource(environment, config, error) ||
        !read_sampler(environment, &config->sampler, error))
        g_clear_pointer(&config, tracing_config_free);
    return config;
}

void tracing_config_free(struct tracing_config *config)
{
    g_free(config->url);
    g_ptr_array_unref(config->headers);
    X509_STORE_free(config->roots);
    g_hash_table_unref(config->resource);
    g_free(config);
}
