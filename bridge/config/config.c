#include "bridge/config/config.h"

#include "bridge/config/topic_choice.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/config/file.h"
#include "common/kafka/reading/consumer.h"
#include "common/process/setting_types.h"

#define TOPIC_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-*"
#define TOPIC_MAX_BYTES 249
#define MOST_TOPICS 100
#define MOST_SOURCES 64

const char *const source_format_names[] = {"json", "bytes", "registry", NULL};

struct config_reading {
    const struct settings *settings;
    struct bridge_config config;
};

static const char **read_topics(struct node node, const struct settings *settings)
{
    const char **topics = node_texts(node_required(node));
    size_t count = node_length(node);
    if (count == 0 || count > MOST_TOPICS)
        node_fail(node, "must hold 1 to %d topics", MOST_TOPICS);
    for (size_t i = 0; i < count && !node.reader->mistake; i++) {
        size_t size = strspn(topics[i], TOPIC_CHARACTERS);
        if (topics[i][size] || size > TOPIC_MAX_BYTES)
            node_fail(node_item(node, i),
                      "must be one topic's name, of letters, digits, dots, hyphens and "
                      "underscores, in which * stands for any run of those");
        else if (!topic_is_glob(topics[i]) && topic_is_barred(settings, topics[i]))
            node_fail(node_item(node, i), "is one of the fleet's or of Kafka's own topics");
    }
    return topics;
}

static int64_t read_start(struct node node)
{
    const char *text = node_text(node, "latest");
    if (strcmp(text, "latest") == 0)
        return START_AT_LATEST;
    if (strcmp(text, "earliest") == 0)
        return START_AT_EARLIEST;
    int64_t instant = 0;
    if (!time_parse(text, &instant, NULL))
        node_fail(node, "must be latest, earliest, or a time with its offset, such as "
                        "2026-01-31T09:00:00Z");
    else if (instant > clock_now())
        node_fail(node, "is in the future");
    return instant > 0 ? instant : START_AT_EARLIEST;
}

/* For a key that takes what a setting does. */
static void *read_as_setting(struct node node, const struct setting_type *type)
{
    const char *text = node_text(node, NULL);
    void *value = NULL;
    g_autoptr(GError) error = NULL;
    if (text && !type->parse(text, &value, &error))
        node_fail_with(node, &error);
    return node_keep_with(node, value, type->free);
}

static enum source_format read_format(struct node node)
{
    const char *text = node_text(node, source_format_names[FORMAT_JSON]);
    for (enum source_format format = 0; source_format_names[format]; format++) {
        if (strcmp(text, source_format_names[format]) == 0)
            return format;
    }
    node_fail(node, "must be json, bytes or registry");
    return FORMAT_JSON;
}

static void read_registry(struct node node, struct bridge_source *source)
{
    struct node url = node_member(node, "registryUrl");
    struct node auth = node_member(node, "registryAuth");
    if (source->format != FORMAT_REGISTRY) {
        if (url.value || auth.value)
            node_fail(url.value ? url : auth, "needs \"format\": \"registry\"");
        return;
    }
    char *text = node_keep(node, g_strdup(node_text(node_required(url), "")));
    for (size_t size = strlen(text); size > 0 && text[size - 1] == '/';)
        text[--size] = '\0';
    if (!g_regex_match_simple("^https?://[^\\s?#,/][^\\s?#,]*$", text, G_REGEX_CASELESS, 0) ||
        !g_uri_is_valid(text, G_URI_FLAGS_NONE, NULL))
        node_fail(url, "must be one URL, such as http://registry:8081");
    source->registry_url = text;
    source->registry_auth = node_text(auth, NULL);
    if (source->registry_auth && !strchr(source->registry_auth, ':'))
        node_fail(auth, "must be USER:PASSWORD");
}

static const char *read_content_type(struct node node)
{
    const char *text = node_text(node, NULL);
    if (text && (strlen(text) > NAME_MAX_BYTES ||
                 !g_regex_match_simple("^[!-~]+/[!-~][ -~]*\\z", text, G_REGEX_RAW, 0)))
        node_fail(node, "must be a media type, such as application/xml");
    return text;
}

static const struct selector_text *read_name(struct node node, unsigned known)
{
    const struct selector_text *text = node_selector_text(node, NULL, SELECT_RECORD | known);
    g_autoptr(GError) error = NULL;
    if (!text || text->kinds)
        return text;
    if (*text->text == '/' || g_str_has_prefix(text->text, "header:"))
        node_fail(node, "is fixed text; put a selector in braces, such as {/id}");
    else if (!name_check("it", span_of_text(text->text), &error))
        node_fail_with(node, &error);
    return text;
}

/* Its neighbours have their pointers in braces, so it may too. */
static const struct pointer *read_body(struct node node)
{
    const char *text = node_text(node, NULL);
    g_autoptr(GError) error = NULL;
    struct selector *selector = text ? selector_parse(text, SELECT_POINTER, &error) : NULL;
    node_fail_with(node, &error);
    node_keep_with(node, selector, (GDestroyNotify)selector_free);
    return selector ? selector->pointer : NULL;
}

static void read_mapping(struct node node, struct bridge_source *source)
{
    source->account = read_name(node_required(node_member(node, "account")), 0);
    source->type = read_name(node_required(node_member(node, "type")), SELECT_ACCOUNT);
    source->id = read_name(node_member(node, "id"), SELECT_ACCOUNT | SELECT_TYPE);
    if (source->id && !(source->id->kinds & (SELECT_POINTER | SELECT_HEADER | SELECT_KEY)))
        node_fail(node_member(node, "id"),
                  "needs a pointer, a header or the key, or receivers would take different "
                  "events for repeats");
    source->body = read_body(node_member(node, "body"));
    source->content_type = read_content_type(node_member(node, "contentType"));
    source->filter = node_filter(node_member(node, "filter"), SELECT_RECORD | SELECT_NAMES);

    source->pointers = node_keep_with(node, pointer_set_new(), (GDestroyNotify)pointer_set_free);
    selector_text_want(source->account, source->pointers);
    selector_text_want(source->type, source->pointers);
    selector_text_want(source->id, source->pointers);
    pointer_set_add(source->pointers, source->body);
    filter_want(source->filter, source->pointers);
}

static void read_source(struct node node, const struct settings *settings,
                        struct bridge_source *source)
{
    node_check_name(node, source->name);
    node_allow(node_required(node), "topics", "account", "type", "id", "body", "format",
               "contentType", "registryUrl", "registryAuth", "filter", "startAt", "brokers",
               "kafkaConfig", "kafkaTokenFile");
    source->topics = read_topics(node_member(node, "topics"), settings);
    source->start_at = read_start(node_member(node, "startAt"));
    source->brokers = read_as_setting(node_member(node, "brokers"), &setting_brokers);
    source->kafka_config = read_as_setting(node_member(node, "kafkaConfig"), &setting_properties);
    source->kafka_token_file = read_as_setting(node_member(node, "kafkaTokenFile"), &setting_file);
    source->format = read_format(node_member(node, "format"));
    read_registry(node, source);
    read_mapping(node, source);
}

static void read_config(struct node root, void *result)
{
    struct config_reading *reading = result;
    struct bridge_config *config = &reading->config;
    node_allow(root, "sources");
    struct node sources = node_required(node_member(root, "sources"));
    const char **names = node_keys(sources);
    config->source_count = g_strv_length((char **)names);
    config->sources = node_new(root, struct bridge_source, config->source_count);
    if (config->source_count == 0 || config->source_count > MOST_SOURCES)
        node_fail(sources, "must hold 1 to %d sources", MOST_SOURCES);
    for (size_t i = 0; names[i] && !root.reader->mistake; i++) {
        config->sources[i].name = names[i];
        read_source(node_member(sources, names[i]), reading->settings, &config->sources[i]);
    }
}

static struct bridge_config *finish(struct config_reading *reading, GArray *memory)
{
    reading->config.memory = memory;
    return memory ? g_memdup2(&reading->config, sizeof reading->config) : NULL;
}

struct bridge_config *bridge_config_load(const struct settings *settings, GError **error)
{
    struct config_reading reading = {.settings = settings};
    return finish(&reading,
                  config_file_read(settings->bridge_config, read_config, &reading, error));
}

struct bridge_config *bridge_config_parse(const char *text, const struct settings *settings,
                                          GError **error)
{
    struct config_reading reading = {.settings = settings};
    return finish(&reading, config_text_read(text, read_config, &reading, error));
}

void bridge_config_free(struct bridge_config *config)
{
    if (config)
        g_array_unref(config->memory);
    g_free(config);
}

const struct bridge_source *bridge_config_find(const struct bridge_config *config, const char *name)
{
    for (size_t i = 0; i < config->source_count; i++) {
        if (strcmp(config->sources[i].name, name) == 0)
            return &config->sources[i];
    }
    return NULL;
}

/* A source with Kafka properties of its own has its own way to log in. */
struct settings bridge_source_cluster(const struct bridge_source *source,
                                      const struct settings *fleet)
{
    struct settings cluster = *fleet;
    if (source->brokers)
        cluster.kafka_brokers = (char *)source->brokers;
    if (source->kafka_config)
        cluster.kafka_config = source->kafka_config;
    if (source->kafka_config || source->kafka_token_file)
        cluster.kafka_token_file = (char *)source->kafka_token_file;
    return cluster;
}
