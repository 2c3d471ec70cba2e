/* `dead list`: the records that the fleet could not use, newest first. */
#include "cli/dead/choice.h"
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/output/table.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"

#include <inttypes.h>
#include <stdlib.h>

#define PREVIEW_BYTES 60

struct listing {
    struct dead_choice *choice;
    bool as_json;
    int64_t limit;
    int64_t matches;
    GSequence *newest; /* of struct entry, at most `limit` long */
};

struct entry {
    int64_t died_at;
    int32_t partition;
    int64_t offset;
    json_object *document;
};

static void entry_free(gpointer data)
{
    struct entry *entry = data;
    json_object_put(entry->document);
    g_free(entry);
}

/* Ties go by id, since the order in which partitions are read differs from run to run. */
static int newest_first(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int64_t difference = b->died_at - a->died_at;
    if (difference == 0)
        difference = b->partition - a->partition;
    if (difference == 0)
        difference = b->offset - a->offset;
    return (difference > 0) - (difference < 0);
}

static void set_number(json_object *object, const char *key, struct span digits)
{
    g_autofree char *text = g_strndup(digits.data, digits.size);
    json_object_object_add(object, key,
                           text ? json_object_new_int64(g_ascii_strtoll(text, NULL, 10)) : NULL);
}

static void add_original(json_object *document, const struct dead_record *record)
{
    json_object *headers = json_object_new_array();
    for (size_t i = 0; i < record->own_headers; i++) {
        struct span value;
        json_object *header = json_object_new_object();
        json_set_text(header, "name", dead_record_header(record, i, &value));
        json_set_bytes(header, "value", value);
        json_object_array_add(headers, header);
    }
    json_object_object_add(document, "headers", headers);
    json_set_bytes(document, "key", record->key);
    json_set_bytes(document, "value", record->value);
}

static void add_preview(json_object *document, struct span value)
{
    GString *preview = g_string_new_len(value.data, (gssize)MIN(value.size, PREVIEW_BYTES));
    g_string_append(preview, value.size > PREVIEW_BYTES ? "..." : "");
    json_object_object_add(document, "value", json_string_of(span_of(preview->str, preview->len)));
    g_string_free(preview, TRUE);
}

static json_object *describe(const struct dead_record *record, bool in_full)
{
    json_object *document = json_object_new_object();
    json_set_text(document, "id", record->id);
    json_set_time(document, "diedAt", record->died_at);
    json_set_text(document, "state",
                  record->replayed ? "replayed"
                  : record->cut    ? "cut"
                                   : "waiting");
    json_object_object_add(document, "reason", json_string_of(record->reason));
    json_object_object_add(document, "originTopic", json_string_of(record->origin_topic));
    set_number(document, "originPartition", record->origin_partition);
    set_number(document, "originOffset", record->origin_offset);
    if (in_full)
        add_original(document, record);
    else
        add_preview(document, record->value);
    return document;
}

static bool collect(void *context, struct dead_record *record, GError **error G_GNUC_UNUSED)
{
    struct listing *listing = context;
    if (!dead_choice_takes(listing->choice, record))
        return true;
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){record->died_at, record->partition, record->offset,
                            describe(record, listing->as_json)};
    listing->matches++;
    g_sequence_insert_sorted(listing->newest, entry, newest_first, NULL);
    if (listing->matches > listing->limit)
        g_sequence_remove(g_sequence_iter_prev(g_sequence_get_end_iter(listing->newest)));
    return true;
}

static void add_to_array(gpointer entry, gpointer array)
{
    json_object_array_add(array, json_object_get(((struct entry *)entry)->document));
}

static void print_listing(const struct listing *listing)
{
    static const struct column columns[] = {
        {"ID", "id"},         {"DIED", "diedAt"}, {"STATE", "state"},
        {"REASON", "reason"}, {"VALUE", "value"}, {0},
    };
    g_autoptr(json_object) records = json_object_new_array();
    g_sequence_foreach(listing->newest, add_to_array, records);
    g_autoptr(json_object) page = json_object_new_object();
    json_object_object_add(page, "data", json_object_get(records));
    json_set_int(page, "total", listing->matches);
    if (listing->as_json)
        print_json(page);
    else
        print_rows(records, columns, "No dead records.");
    if (listing->matches > listing->limit)
        fprintf(stderr, "These are the newest %" PRId64 " of %" PRId64 "; see --limit and --all.\n",
                listing->limit, listing->matches);
}

static int run_dead_list(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_auto(dead_choice_t) choice = {0};
    g_autoptr(GSequence) newest = g_sequence_new(entry_free);
    struct listing listing = {&choice, invocation_option(invocation, "json") != NULL, 0, 0, newest};
    int64_t wait = DEFAULT_WAIT_MS;
    if (!dead_choice_init(&choice, invocation, &error) ||
        !option_limit(invocation, &listing.limit, &error) ||
        !option_duration(invocation, "wait", &wait, &error))
        return usage_fail(error);

    log_set_role("dead");
    g_autoptr(dead_reader_t) reader =
        dead_reader_open(invocation->settings, choice.with_replayed, wait, &error);
    if (!reader || !dead_reader_scan(reader, collect, &listing, &error) ||
        !dead_choice_check_found(&choice, &error))
        return command_fail("%s", error->message);
    print_listing(&listing);
    return EXIT_SUCCESS;
}

const struct command dead_list_command = {
    .name = "dead list",
    .operands = "[ID...]",
    .max_operands = G_MAXINT,
    .summary = "Lists the records that the fleet could not use, and why.\n"
               "With --json, each comes whole, with its origin, key and headers.",
    .example = "hookfleet dead list --reason 'is unknown'",
    .settings = USES_KAFKA & ~USES(RETRY_DELAYS),
    .options =
        (const struct command_option[]){
            REASON_OPTION,
            {"replayed", NULL, "also those that have been replayed"},
            LIMIT_OPTIONS,
            WAIT_OPTION,
            JSON_OPTION,
            {0},
        },
    .run = run_dead_list,
};
