#include "common/fields/account.h"

#include "common/fields/table.h"
#include "common/fields/types.h"

#define AT(member) PLACE_IN(0, struct account_settings, member)

/* clang-format off */
static const struct field fields[] = {
    {"id", "id", &type_text, AT(id), .traits = FIELD_READ_ONLY},
    {NULL, "version", &type_counter, AT(version), .traits = FIELD_BY_DATABASE},

    {"name", "name", &type_text, AT(name),
     .most = 255,
     .placeholder = "TEXT", .help = "what people call it"},
    {"metadata", "metadata", &type_metadata, AT(metadata),
     .fallback = "{}", .most = 100,
     .placeholder = "JSON", .help = "your own notes, as an object"},
    {"requestsPerMinute", "requests_per_minute", &type_integer, AT(requests_per_minute),
     .fallback = "6000", .least = 1, .most = 10000000,
     .placeholder = "N", .help = "the limit that all the account's keys share"},
    {"enabled", "enabled", &type_flag, AT(enabled), .read_by = BY_BOTH, .since = "0.2.0",
     .fallback = "true",
     .placeholder = "true|false", .help = "when false, its keys get 403 and its deliveries are skipped"},
    {"limits", "limits", &type_limits, AT(limits), .since = "0.2.0",
     .fallback = "{\"webhooks\":10000,\"settingsBytes\":16777216,\"maxConcurrency\":null,"
                 "\"httpsOnly\":false}",
     .placeholder = "JSON", .help = "what its keys and links may set up"},

    {"erasing", "erasing", &type_flag, AT(erasing), .traits = FIELD_READ_ONLY, .read_by = BY_BOTH,
     .since = "0.2.0", .fallback = "false"},
    {"kafkaCopiesExpireAt", "kafka_copies_expire_at", &type_time, AT(kafka_copies_expire_at),
     .traits = FIELD_READ_ONLY},
    {"createdAt", "created_at", &type_time, AT(created_at), .traits = FIELD_BY_DATABASE},
};
/* clang-format on */

const struct field_table account_fields = {"account", fields, G_N_ELEMENTS(fields)};

struct account_settings *account_settings_new(void)
{
    struct account_settings *account = g_new0(struct account_settings, 1);
    fields_set_defaults(&account_fields, account);
    return account;
}

void account_settings_free(struct account_settings *account)
{
    fields_clear(&account_fields, account);
    g_free(account);
}
