#include "recorder/event_store.h"

#include "recorder/packs.h"
#include "recorder/table.h"

struct event_row {
    const body_t *event;
    int64_t position;
    struct span pack; /* its id */
    size_t offset;
    bool has_delivery;
};

static struct span unless(const char *text, const char *usual)
{
    return span_of_text(strcmp(text, usual) == 0 ? NULL : text);
}

static struct span span_of_bool(bool value)
{
    return span_of(value ? "\1" : "\0", 1);
}

static void fill_events(struct db_array *columns, const void *source)
{
    const GArray *rows = source;
    for (guint i = 0; i < rows->len; i++) {
        const struct event_row *row = &g_array_index(rows, struct event_row, i);
        const body_t *event = row->event;
        db_array_add(&columns[0], span_of_binary(event->id));
        db_array_add_int(&columns[1], row->position);
        db_array_add(&columns[2], row->pack);
        db_array_add_int(&columns[3], (int64_t)row->offset);
        db_array_add_int(&columns[4], (int64_t)event->bytes.len);
        db_array_add(&columns[5], span_of_bool(event->matched));
        db_array_add(&columns[6], span_of_text(event->account));
        db_array_add(&columns[7], span_of_text(event->event_id));
        db_array_add(&columns[8], span_of_text(event->event_type));
        db_array_add(&columns[9], unless(event->content_type, "application/json"));
        db_array_add(&columns[10], unless(event->attributes, ""));
        if (event->key_hash)
            db_array_add_int(&columns[11], event->key_hash);
        else
            db_array_add(&columns[11], span_of(NULL, 0));
        struct uuid sort_id = uuid_ranked(*(const struct uuid *)event->id.data, event->offset);
        db_array_add(&columns[12], span_of(&sort_id, sizeof sort_id));
        db_array_add(&columns[13], span_of_bool(row->has_delivery));
    }
}

static const struct table events_table = {
    .types = {DB_UUID, DB_INT8, DB_UUID, DB_INT4, DB_INT4, DB_BOOL, DB_TEXT, DB_TEXT, DB_TEXT,
              DB_TEXT, DB_TEXT, DB_INT8, DB_UUID, DB_BOOL},
    .fill = fill_events,
    .copy = "COPY hookfleet.events (id, position, pack_id, pack_offset, size, matched, account_id,"
            " event_id, event_type, content_type, attributes, key_hash, sort_id,"
            " has_delivery) FROM STDIN (FORMAT binary)",
};

static void fill_packs(struct db_array *columns, const void *source)
{
    const GArray *rows = source;
    g_autoptr(GByteArray) pack = g_byte_array_sized_new(PACK_BYTES);
    for (guint i = 0; i < rows->len; i++) {
        const struct event_row *row = &g_array_index(rows, struct event_row, i);
        g_byte_array_append(pack, row->event->bytes.data, (guint)row->event->bytes.len);
        if (i + 1 < rows->len && row[1].pack.data == row->pack.data)
            continue;
        db_array_add(&columns[0], row->pack);
        db_array_add(&columns[1], span_of_binary(binary_of(pack->data, pack->len)));
        g_byte_array_set_size(pack, 0);
    }
}

static const struct table packs_table = {
    .types = {DB_UUID, DB_BYTEA},
    .fill = fill_packs,
    .copy = "COPY hookfleet.packs (id, bytes) FROM STDIN (FORMAT binary)",
};

static GArray *lay_out(const struct batch *batch, const GPtrArray *events, int64_t first_position)
{
    g_autoptr(GHashTable) named = batch_named_bodies(batch);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(struct event_row), events->len);
    for (guint next = 0; next < events->len;) {
        struct span pack = span_of_binary(((const body_t *)events->pdata[next])->id);
        size_t offset = 0;
        for (guint end = pack_end(events, next); next < end; next++) {
            const body_t *event = events->pdata[next];
            struct event_row row = {event, first_position + next, pack, offset,
                                    g_hash_table_contains(named, event->id.data)};
            g_array_append_val(rows, row);
            offset += event->bytes.len;
        }
    }
    return rows;
}

static int account_compare(const void *left, const void *right)
{
    return strcmp(((const struct event_row *)left)->event->account,
                  ((const struct event_row *)right)->event->account);
}

/* Events go by account, so that those which share an index page follow each other. */
static bool copy_events(struct db *db, GArray *rows, GError **error)
{
    g_autoptr(GArray) by_account = g_array_copy(rows);
    g_array_sort(by_account, account_compare);
    return table_write(db, &events_table, by_account, false, error) &&
           table_write(db, &packs_table, rows, false, error);
}

/* Passing over a repeat as it is inserted would leave its body in a pack, with no name. */
static GPtrArray *find_new(struct db *db, const GPtrArray *events, GError **error)
{
    struct db_array ids;
    db_array_init(&ids, DB_UUID);
    for (guint i = 0; i < events->len; i++)
        db_array_add(&ids, span_of_binary(((const body_t *)events->pdata[i])->id));
    g_autoptr(PGresult) places = db_query(
        db, error,
        "SELECT place - 1 FROM unnest($1::uuid[]) WITH ORDINALITY AS each (wanted, place)"
        " WHERE NOT EXISTS (SELECT FROM hookfleet.events WHERE id = wanted OFFSET 0) ORDER BY place",
        db_array_param(&ids));
    db_array_clear(&ids);
    GPtrArray *fresh = places ? g_ptr_array_new() : NULL;
    for (int row = 0; fresh && row < PQntuples(places); row++)
        g_ptr_array_add(fresh, events->pdata[db_get_int(places, row, 0)]);
    return fresh;
}

bool event_store_write(struct db *db, const struct batch *batch, bool expects_repeats,
                       GError **error)
{
    const GPtrArray *events = batch->events;
    g_autoptr(GPtrArray) fresh = NULL;
    if (expects_repeats && events->len > 0) {
        fresh = find_new(db, events, error);
        if (!fresh)
            return false;
        events = fresh;
    }
    g_autoptr(PGresult) first =
        db_query(db, error, "SELECT hookfleet.take_positions($1)", db_int(events->len));
    if (!first || events->len == 0)
        return first != NULL;
    g_autoptr(GArray) rows = lay_out(batch, events, db_get_int(first, 0, 0));
    return copy_events(db, rows, error);
}
