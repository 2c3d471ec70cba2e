#include "cli/status/screen.h"

#include "cli/output/print.h"
#include "cli/output/table.h"
#include "cli/status/webhooks.h"
#include "common/base/clock.h"

#include <inttypes.h>
#include <stdio.h>

#define URL_WIDTH 40

static int64_t number_of(json_object *object, const char *key)
{
    return json_object_get_int64(json_object_object_get(object, key));
}

static int64_t seconds_between(const char *earlier, const char *later)
{
    int64_t start = 0;
    int64_t end = 0;
    if (!time_parse(earlier, &start, NULL) || !time_parse(later, &end, NULL))
        return 0;
    return MAX(end - start, 0) / SECOND_MS;
}

static int64_t seconds_since(json_object *status, json_object *object, const char *key)
{
    return seconds_between(json_get_text(object, key), json_get_text(status, "at"));
}

struct age_text {
    char text[32];
};

static struct age_text age_format(int64_t seconds)
{
    struct age_text age;
    int days = (int)(seconds / 86400);
    int hours = (int)(seconds / 3600 % 24);
    int minutes = (int)(seconds / 60 % 60);
    if (days > 0)
        g_snprintf(age.text, sizeof age.text, "%dd %dh", days, hours);
    else if (hours > 0)
        g_snprintf(age.text, sizeof age.text, "%dh %dm", hours, minutes);
    else if (minutes > 0)
        g_snprintf(age.text, sizeof age.text, "%dm %ds", minutes, (int)(seconds % 60));
    else
        g_snprintf(age.text, sizeof age.text, "%ds", (int)seconds);
    return age;
}

static void add_age(struct table *table, int64_t seconds)
{
    table_add(table, seconds > 0 ? age_format(seconds).text : NULL);
}

static void add_group(struct table *table, json_object *group, json_object *status G_GNUC_UNUSED)
{
    table_add(table, json_get_text(group, "group"));
    const char *consumers = json_get_text(group, "consumers") ?: "?";
    table_add(table, strcmp(consumers, "0") == 0 ? "NONE" : consumers);
    table_add_number(table, number_of(group, "unreadRecords"));
    add_age(table, number_of(group, "unreadSeconds"));
    add_age(table, number_of(group, "unfinishedSeconds"));
}

static void add_retry(struct table *table, json_object *retry, json_object *status G_GNUC_UNUSED)
{
    table_add(table, json_get_text(retry, "topic"));
    table_add_number(table, number_of(retry, "waitingRecords"));
    table_add_number(table, number_of(retry, "overdueRecords"));
    add_age(table, number_of(retry, "overdueSeconds"));
}

static void add_url(struct table *table, json_object *webhook)
{
    const char *url = json_get_text(webhook, "url");
    g_autofree char *start = g_utf8_substring(url, 0, MIN(g_utf8_strlen(url, -1), URL_WIDTH));
    g_autofree char *shown = g_strconcat(start, strlen(start) < strlen(url) ? "..." : "", NULL);
    table_add(table, shown);
}

static void add_owner(struct table *table, json_object *webhook)
{
    table_add(table, json_get_text(webhook, "accountId"));
    add_url(table, webhook);
}

static void add_failing(struct table *table, json_object *webhook,
                        json_object *status G_GNUC_UNUSED)
{
    g_autofree char *share = g_strdup_printf("%s of %s", json_get_text(webhook, "failing"),
                                             json_get_text(webhook, "tried"));
    table_add(table, json_get_text(webhook, "webhookId"));
    table_add(table, share);
    table_add(table, json_get_text(webhook, "lastOutcome"));
    add_owner(table, webhook);
}

static void add_backed_up(struct table *table, json_object *webhook, json_object *status)
{
    int64_t pending = number_of(webhook, "pending");
    g_autofree char *count =
        g_strdup_printf("%" PRId64 "%s%s", pending, pending >= STATUS_MOST_PENDING ? "+" : "",
                        number_of(webhook, "paused") ? " (paused)" : "");
    table_add(table, json_get_text(webhook, "webhookId"));
    table_add(table, count);
    add_age(table, seconds_since(status, webhook, "oldestAt"));
    add_owner(table, webhook);
}

static char *describe_wait(json_object *wait, json_object *status)
{
    if (!json_get_text(wait, "lastOutcome"))
        return g_strdup(json_get_text(wait, "waitingDetail"));
    return g_strdup_printf("after %s; next in %s", json_get_text(wait, "lastOutcome"),
                           age_format(seconds_between(json_get_text(status, "at"),
                                                      json_get_text(wait, "nextAttemptAt")))
                               .text);
}

static void add_waiting(struct table *table, json_object *wait, json_object *status)
{
    g_autofree char *count =
        g_strconcat(json_get_text(wait, "count"), number_of(wait, "truncated") ? "+" : "", NULL);
    g_autofree char *detail = describe_wait(wait, status);
    table_add(table, json_get_text(wait, "webhookId"));
    table_add(table, json_get_text(wait, "waitingFor") ?: "(on its way)");
    table_add(table, count);
    add_age(table, seconds_since(status, wait, "oldestAt"));
    add_url(table, wait);
    table_add(table, detail);
}

static const struct section {
    const char *key;
    const char *titles[7];
    void (*add_row)(struct table *table, json_object *row, json_object *status);
    const char *if_none;
} sections[] = {
    {"groups",
     {"GROUP", "CONSUMERS", "UNREAD", "OLDEST UNREAD", "OLDEST UNFINISHED"},
     add_group,
     "There is no group."},
    {"retryTopics",
     {"RETRY TOPIC", "WAITING", "OVERDUE", "OVERDUE BY"},
     add_retry,
     "There is no retry topic."},
    {"failing",
     {"FAILING WEBHOOK", "FAILING", "LAST", "ACCOUNT", "URL"},
     add_failing,
     "No recent delivery is failing."},
    {"backedUp",
     {"BACKED-UP WEBHOOK", "PENDING", "OLDEST", "ACCOUNT", "URL"},
     add_backed_up,
     "No delivery is pending."},
    {"waiting",
     {"WEBHOOK", "WAITING FOR", "DELIVERIES", "OLDEST", "URL", "DETAIL"},
     add_waiting,
     "None of the account's deliveries is pending."},
};

static void print_section(const struct section *section, json_object *status)
{
    json_object *rows = json_object_object_get(status, section->key);
    if (!rows)
        return;
    putchar('\n');
    if (json_object_array_length(rows) == 0) {
        puts(section->if_none);
        return;
    }
    struct table *table = table_new(section->titles);
    for (size_t i = 0; i < json_object_array_length(rows); i++)
        section->add_row(table, json_object_array_get_idx(rows, i), status);
    table_print(table);
}

static void print_open_transactions(json_object *status)
{
    json_object *groups = json_object_object_get(status, "groups");
    for (size_t i = 0; groups && i < json_object_array_length(groups); i++) {
        json_object *group = json_object_array_get_idx(groups, i);
        if (number_of(group, "transactionBlockedRecords") > 0)
            print_line("An emitter's transaction has been open for %s, and keeps %" PRId64
                       " records from %s.",
                       age_format(number_of(group, "transactionBlockedSeconds")).text,
                       number_of(group, "transactionBlockedRecords"),
                       json_get_text(group, "group"));
    }
}

void status_print_screen(json_object *status)
{
    print_line("At %s", json_get_text(status, "at"));
    if (json_get_text(status, "kafkaError"))
        print_line("Kafka cannot be read: %s", json_get_text(status, "kafkaError"));
    if (json_get_text(status, "bridgeError"))
        print_line("The bridge's lag cannot be read: %s", json_get_text(status, "bridgeError"));
    if (json_get_text(status, "databaseError"))
        print_line("PostgreSQL cannot be read: %s", json_get_text(status, "databaseError"));
    else if (json_get_text(status, "historyAsOf"))
        print_line("History is complete up to %s ago.",
                   age_format(seconds_since(status, status, "historyAsOf")).text);
    else
        print_line("No recorder has written history yet.");
    if (number_of(status, "outboxSeconds") > 0)
        print_line("A resend or test event has waited %s for an api to pass it to Kafka.",
                   age_format(number_of(status, "outboxSeconds")).text);
    print_open_transactions(status);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        print_section(&sections[i], status);
}
