#include "common/fields/webhook.h"

#include "common/base/text.h"
#include "common/fields/credential_types.h"
#include "common/fields/table.h"
#include "common/fields/types.h"
#include "common/rules/url.h"

#define AT(member) PLACE_IN(0, struct webhook, member)
#define DETAIL(member) PLACE_IN(offsetof(struct webhook, details), struct webhook_details, member)

static const struct field_choice schemes[] = {
    [SIGNATURE_STANDARD] = {.name = "standard"},
    [SIGNATURE_ED25519] = {.name = "ed25519"},
    [SIGNATURE_HMAC] = {.name = "hmac"},
    {0},
};

static const struct field_choice policies[] = {
    [RETRY_STANDARD] = {.name = "standard"},
    [RETRY_BRIEF] = {.name = "brief"},
    [RETRY_PERSISTENT] = {.name = "persistent", .since = "0.2.0"},
    {0},
};

static const struct field_choice orderings[] = {{.name = "key"}, {.name = "all"}, {0}};

/* In the order of answers and of --help. Rules that join several fields are in api/rules/. */
/* clang-format off */
static const struct field fields[] = {
    {"id", "id", &type_id, AT(id), .traits = FIELD_READ_ONLY, .read_by = BY_BOTH},
    {"accountId", "account_id", &type_text, AT(account), .traits = FIELD_READ_ONLY,
     .read_by = BY_BOTH},
    {NULL, "version", &type_counter, AT(version), .traits = FIELD_BY_DATABASE, .read_by = BY_BOTH},

    {"uid", "uid", &type_name, AT(uid), .read_by = BY_DISPATCHER,
     .most = NAME_MAX_BYTES,
     .placeholder = "ID", .help = "your own id for it, which serves wherever its id does"},
    {"url", "url", &type_text, AT(url), .traits = FIELD_REQUIRED, .read_by = BY_DISPATCHER,
     .most = URL_MAX_BYTES,
     .placeholder = "URL", .help = "where to deliver"},
    {"description", "description", &type_text, DETAIL(description),
     .most = 1000,
     .placeholder = "TEXT", .help = "a note for people"},
    {"metadata", "metadata", &type_metadata, DETAIL(metadata),
     .fallback = "{}", .most = 100,
     .placeholder = "JSON", .help = "your own notes, as an object"},
    {"events", "events", &type_patterns, AT(events), .read_by = BY_PRODUCER,
     .most = 256,
     .placeholder = "LIST",
     .help = "the types to deliver, as names or globs with commas between (default: all)"},
    {"filter", "filter", &type_filter, AT(filter), .read_by = BY_PRODUCER, .since = "0.2.0",
     .placeholder = "JSON", .help = "tests that an event must pass, such as {\"/region\": \"eu\"}"},
    {"template", "template", &type_template, AT(template), .read_by = BY_PRODUCER, .since = "0.2.0",
     .placeholder = "JSON", .help = "what to send in its place, such as {\"text\": \"{{/note}}\"}"},
    {"enabled", "enabled", &type_flag, AT(enabled), .read_by = BY_BOTH,
     .fallback = "true",
     .placeholder = "true|false", .help = "when false, its deliveries are skipped"},
    {"paused", "paused", &type_flag, AT(paused), .read_by = BY_BOTH,
     .fallback = "false",
     .placeholder = "true|false", .help = "when true, its deliveries wait"},
    {"activeFrom", "active_from", &type_time, AT(active_from), .read_by = BY_PRODUCER,
     .placeholder = "TIME", .help = "deliver no event from before this time"},
    {"ordering", "ordering", &type_choice, AT(ordering), .read_by = BY_BOTH, .since = "0.2.0",
     .choices = orderings,
     .placeholder = "key|all", .help = "deliver in order, by key or in one line; it cannot change"},
    {"orderKey", "order_key", &type_selector, AT(order_key), .read_by = BY_PRODUCER,
     .most = 1000,
     .placeholder = "SELECTOR", .help = "what to order by, in place of the Kafka key"},

    {NULL, "secrets", &type_sealed, AT(secrets), .read_by = BY_DISPATCHER},
    {"secret", NULL, &type_text, DETAIL(secret), .traits = FIELD_SECRET | FIELD_WRITE_ONLY,
     .placeholder = "SECRET", .help = "a secret that the receiver has already; else one is made"},
    {NULL, NULL, &type_text, DETAIL(previous_secret), .traits = FIELD_SECRET},
    {NULL, NULL, &type_text, DETAIL(url_with_credentials), .traits = FIELD_SECRET},

    {"signature", "signature", &type_choice, AT(signature.scheme), .read_by = BY_DISPATCHER,
     .fallback = "standard", .choices = schemes,
     .placeholder = "SCHEME", .help = "standard, ed25519 or hmac"},
    {"headerPrefix", "header_prefixes", &type_prefixes, AT(signature.header_prefixes),
     .read_by = BY_DISPATCHER, .since = "0.2.0",
     .fallback = SIGNATURE_PREFIX, .most = 4,
     .placeholder = "LIST", .help = "svix sends svix-id and the rest; webhook,svix sends both"},
    {"signedContent", "signed_content", &type_text, AT(signature.signed_content),
     .read_by = BY_DISPATCHER,
     .placeholder = "TEMPLATE", .help = "for hmac, such as {timestamp}.{body}"},
    {"signatureFormat", "signature_format", &type_text, AT(signature.signature_format),
     .read_by = BY_DISPATCHER,
     .placeholder = "TEMPLATE", .help = "for hmac, such as sha256={hex}"},
    {"signatureHeader", "signature_header", &type_text, AT(signature.signature_header),
     .read_by = BY_DISPATCHER,
     .placeholder = "NAME", .help = "for hmac"},
    {"timestampHeader", "timestamp_header", &type_text, AT(signature.timestamp_header),
     .read_by = BY_DISPATCHER,
     .placeholder = "NAME", .help = "for hmac"},
    {"rotationEndsAt", "rotation_ends_at", &type_time, AT(rotation_ends_at),
     .traits = FIELD_READ_ONLY, .read_by = BY_DISPATCHER},
    {"headers", NULL, &type_secret_map, DETAIL(headers), .traits = FIELD_SECRET,
     .fallback = "{}", .most = 20,
     .placeholder = "JSON", .help = "headers to add, as an object"},

    {NULL, "credentials", &type_sealed, AT(credentials), .read_by = BY_DISPATCHER},
    {"auth", NULL, &type_auth, DETAIL(auth), .traits = FIELD_SECRET, .since = "0.2.0",
     .placeholder = "JSON", .help = "OAuth2: type, tokenUrl, clientId, clientSecret, scope, audience"},
    {"tls", NULL, &type_tls, DETAIL(tls), .traits = FIELD_SECRET, .since = "0.2.0",
     .placeholder = "JSON", .help = "certificate, key and ca, in PEM"},

    {"retryPolicy", "retry_policy", &type_choice, AT(retry.policy), .read_by = BY_DISPATCHER,
     .fallback = "standard", .choices = policies,
     .placeholder = "POLICY", .help = "standard, brief or persistent"},
    {"retryDelays", "retry_delays_ms", &type_waits, AT(retry), .read_by = BY_DISPATCHER,
     .most = RETRY_MAX_WAITS,
     .placeholder = "LIST", .help = "waits in place of the policy's, such as 30s,5m,1h"},
    {"honorRetryAfter", "honor_retry_after", &type_flag, AT(retry.honor_retry_after),
     .read_by = BY_DISPATCHER,
     .fallback = "false",
     .placeholder = "true|false", .help = "let the endpoint's Retry-After lengthen a wait"},
    {NULL, "retried_version", &type_counter, AT(retried_version), .traits = FIELD_BY_DATABASE,
     .read_by = BY_DISPATCHER},

    {"timeoutSeconds", "timeout_seconds", &type_seconds, AT(timeout), .read_by = BY_DISPATCHER,
     .fallback = "15", .least = 1, .most = 60,
     .placeholder = "N", .help = "the deadline of each attempt"},
    {"maxConcurrency", "max_concurrency", &type_integer, AT(max_concurrency),
     .read_by = BY_DISPATCHER,
     .fallback = "100", .least = 1, .most = 10000,
     .placeholder = "N", .help = "requests in flight at most"},
    {"ratePerSecond", "rate_per_second", &type_number, AT(rate_per_second),
     .read_by = BY_DISPATCHER,
     .least = 0.001, .most = 1000000,
     .placeholder = "N", .help = "requests a second at most"},

    {"disableAfter", "disable_after", &type_duration, DETAIL(disable_after), .since = "0.2.0",
     .placeholder = "DURATION",
     .help = "disable it after this much unbroken failure, or off (default: the fleet's)"},
    {"disableOnGone", "disable_on_gone", &type_flag, DETAIL(disable_on_gone), .since = "0.2.0",
     .fallback = "false",
     .placeholder = "true|false", .help = "disable it when the endpoint answers 410"},
    {"disabledReason", "disabled_reason", &type_text, DETAIL(disabled_reason),
     .traits = FIELD_BY_DATABASE},

    {NULL, "account_enabled", &type_flag, AT(account_enabled), .traits = FIELD_BY_DATABASE,
     .read_by = BY_BOTH},
    {NULL, "account_from", &type_time, AT(account_from), .traits = FIELD_BY_DATABASE,
     .read_by = BY_PRODUCER},
    {NULL, "settings_bytes", &type_integer, DETAIL(settings_bytes), .traits = FIELD_READ_ONLY},

    {"createdAt", "created_at", &type_time, AT(created_at), .traits = FIELD_BY_DATABASE,
     .read_by = BY_BOTH},
    {"updatedAt", "updated_at", &type_time, AT(updated_at), .traits = FIELD_BY_DATABASE,
     .read_by = BY_BOTH},
    {"deletedAt", "deleted_at", &type_time, DETAIL(deleted_at), .traits = FIELD_BY_DATABASE},
};
/* clang-format on */

const struct field_table webhook_fields = {"webhook", fields, G_N_ELEMENTS(fields)};

struct webhook *webhook_new(void)
{
    struct webhook *webhook = g_new0(struct webhook, 1);
    g_ref_count_init(&webhook->references);
    return webhook;
}

struct webhook *webhook_new_default(void)
{
    struct webhook *webhook = webhook_new();
    webhook->details = g_new0(struct webhook_details, 1);
    fields_set_defaults(&webhook_fields, webhook);
    return webhook;
}

struct webhook *webhook_copy(const struct webhook *webhook)
{
    struct webhook *copy = webhook_new_default();
    fields_copy(&webhook_fields, webhook, copy);
    return copy;
}

struct webhook *webhook_ref(struct webhook *webhook)
{
    g_ref_count_inc(&webhook->references);
    return webhook;
}

void webhook_unref(struct webhook *webhook)
{
    if (!g_ref_count_dec(&webhook->references))
        return;
    fields_clear(&webhook_fields, webhook);
    g_free(webhook->details);
    g_free(webhook);
}

bool webhook_can_be_signed(const struct webhook *webhook)
{
    return webhook->signature.scheme < G_N_ELEMENTS(schemes) - 1;
}
