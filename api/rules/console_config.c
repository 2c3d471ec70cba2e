#include "api/rules/console_config.h"

#include "common/config/file.h"

#define NAME_CHARACTERS 60
#define MOST_ANCESTORS 20 /* a proxy may allow all of an answer's headers only 4 KiB */

/* What a content security policy can name: no credentials, and no IPv6 address. */
#define HOST "[a-z0-9-]{1,63}(\\.[a-z0-9-]{1,63}){0,9}(:[0-9]{1,5})?"
#define WEB_URL "https?://" HOST "([/?#]\\S*)?"

/* Only our own files may run or load. With no trusted type allowed, a browser also refuses every
 * way of turning a string into markup. */
#define POLICY \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'%s; " \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors%s; " \
    "require-trusted-types-for 'script'; trusted-types 'none'"

/* NULL if the node is absent, or does not match the pattern from end to end. */
static const char *read_matching(struct node node, const char *pattern, const char *expected)
{
    const char *text = node_text(node, NULL);
    g_autofree char *whole = g_strdup_printf("\\A(%s)\\z", pattern);
    if (!text || g_regex_match_simple(whole, text, G_REGEX_CASELESS, 0))
        return text;
    node_fail(node, "must be %s", expected);
    return NULL;
}

static const char *read_name(struct node node)
{
    const char *name = node_text(node, NULL);
    if (name && g_utf8_strlen(name, -1) > NAME_CHARACTERS)
        node_fail(node, "must be %d characters at most", NAME_CHARACTERS);
    return name;
}

/* What img-src needs for the logo, after a space. */
static char *source_of_logo(const char *logo)
{
    const char *slashes = logo ? strstr(logo, "://") : NULL;
    if (!logo || g_ascii_strncasecmp(logo, "data:", strlen("data:")) == 0 || !slashes)
        return g_strdup(logo ? " data:" : "");
    const char *host = slashes + strlen("://");
    return g_strdup_printf(" %.*s", (int)(host + strcspn(host, "/?#") - logo), logo);
}

/* Each comes after a space. */
static char *read_ancestors(struct node list)
{
    size_t count = node_length(list);
    if (count > MOST_ANCESTORS)
        node_fail(list, "must list %d origins at most; *. stands for any subdomain",
                  MOST_ANCESTORS);
    GString *sources = g_string_new(count ? "" : " 'none'");
    for (size_t i = 0; i < count; i++) {
        const char *origin = read_matching(
            node_required(node_item(list, i)), "self|'self'|https?://(\\*\\.)?" HOST "/?",
            "self, or an origin with no path, such as https://app.example.com or "
            "https://*.example.com");
        g_string_append_printf(sources, " %s", origin && strchr(origin, ':') ? origin : "'self'");
        if (g_str_has_suffix(sources->str, "/"))
            g_string_truncate(sources, sources->len - 1);
    }
    return g_string_free(sources, FALSE);
}

static void read_root(struct node root, void *result)
{
    node_allow(root, "name", "logo", "color", "returnUrl", "frameAncestors");
    const char *logo =
        read_matching(node_member(root, "logo"), WEB_URL "|data:image/[^,]+,.+",
                      "an image's URL that starts with https://, http:// or data:image/");
    g_autoptr(json_object) brand = json_object_new_object();
    json_set_text(brand, "name", read_name(node_member(root, "name")));
    json_set_text(brand, "logo", logo);
    json_set_text(brand, "color",
                  read_matching(node_member(root, "color"), "#([0-9a-f]{3}){1,2}",
                                "a color in hex, such as #0b7a5c"));
    json_set_text(brand, "returnUrl",
                  read_matching(node_member(root, "returnUrl"), WEB_URL,
                                "a URL that starts with https:// or http://, with no credentials"));

    g_autofree char *images = source_of_logo(logo);
    g_autofree char *ancestors = read_ancestors(node_member(root, "frameAncestors"));
    struct console_config *config = result;
    config->brand = g_strdup(json_text(brand));
    config->policy = g_strdup_printf(POLICY, images, ancestors);
}

struct console_config *console_config_read(const char *text, GError **error)
{
    g_autoptr(console_config_t) config = g_new0(struct console_config, 1);
    g_autoptr(GArray) memory = config_text_read(text ? text : "{}", read_root, config, error);
    return memory ? g_steal_pointer(&config) : NULL;
}

void console_config_free(struct console_config *config)
{
    g_free(config->brand);
    g_free(config->policy);
    g_free(config);
}
