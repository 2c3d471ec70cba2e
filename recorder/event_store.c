#include "recorder/event_store.h"

#include "common/db/array.h"
#include "recorder/packs.h"

static const enum db_element event_types[] = {DB_UUID, DB_INT8, DB_UUID, DB_INT4, DB_INT4, DB_BOOL,
                                              DB_TEXT, DB_TEXT, DB_TEXT, DB_TEXT, DB_TEXT, DB_INT8};
#define EVENT_COLUMNS G_N_ELEMENTS(event_types)

static const char events_sql[] =
    "COPY hookfleet.events (id, position, pack_id, pack_offset, size, matched, account_id,"
    " event_id, event_type, content_type, attributes, key_hash) FROM STDIN (FORMAT binary)";

struct event_rows {
    struct db_array events[EVENT_COLUMNS];
    struct db_array packs[2];
    int64_t position; /* the next event's */
};

static struct span unless(const char *text, const char *usual)
{
    return span_of_text(strcmp(text, usual) == 0 ? NULL : text);
}

static void add_event(struct event_rows *rows, const body_t *event, const struct uuid *pack,
                      size_t offset)
{
    struct db_array *column = rows->events;
    db_array_add(column++, span_of_binary(event->id));
    db_array_add_int(column++, rows->position++);
    db_array_add(column++, span_of(pack, sizeof *pack));
    db_array_add_int(column++, (int64_t)offset);
    db_array_add_int(column++, (int64_t)event->bytes.len);
    db_array_add(column++, span_of(event->matched ? "\1" : "\0", 1));
    db_array_add(column++, span_of_text(event->account));
    db_array_add(column++, span_of_text(event->event_id));
    db_array_add(column++, span_of_text(event->event_type));
    db_array_add(column++, unless(event->content_type, "application/json"));
    db_array_add(column++, unless(event->attributes, ""));
    if (event->key_hash)
        db_array_add_int(column, event->key_hash);
    else
        db_array_add(column, span_of(NULL, 0));
}

static void add_all(struct event_rows *rows, const GPtrArray *events)
{
    g_autoptr(GByteArray) pack = g_byte_array_sized_new(PACK_BYTES);
    for (guint next = 0; next < events->len;) {
        struct span id = span_of_binary(((const body_t *)events->pdata[next])->id);
        guint end = pack_fill(pack, events, next);
        db_array_add(&rows->packs[0], id);
        db_array_add(&rows->packs[1], span_of_binary(binary_of(pack->data, pack->len)));
        for (size_t offset = 0; next < end; next++) {
            const body_t *event = events->pdata[next];
            add_event(rows, event, (const struct uuid *)id.data, offset);
            offset += event->bytes.len;
        }
    }
}

static bool copy_events(struct db *db, const GPtrArray *events, int64_t position, GError **error)
{
    struct event_rows rows = {.position = position};
    for (size_t i = 0; i < EVENT_COLUMNS; i++)
        db_array_init(&rows.events[i], event_types[i]);
    db_array_init(&rows.packs[0], DB_UUID);
    db_array_init(&rows.packs[1], DB_BYTEA);
    add_all(&rows, events);
    bool copied = db_array_copy(db, events_sql, rows.events, EVENT_COLUMNS, error) &&
                  db_array_copy(db, "COPY hookfleet.packs (id, bytes) FROM STDIN (FORMAT binary)",
                                rows.packs, G_N_ELEMENTS(rows.packs), error);
    for (size_t i = 0; i < EVENT_COLUMNS; i++)
        db_array_clear(&rows.events[i]);
    db_array_clear(&rows.packs[0]);
    db_array_clear(&rows.packs[1]);
    return copied;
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

bool event_store_write(struct db *db, const GPtrArray *events, bool expects_repeats, GError **error)
{
    g_autoptr(GPtrArray) fresh = NULL;
    if (expects_repeats && events->len > 0) {
        fresh = find_new(db, events, error);
        if (!fresh)
            return false;
        events = fresh;
    }
    g_autoptr(PGresult) first =
        db_query(db, error, "SELECT hookfleet.take_positions($1)", db_int(events->len));
    return first && (events->len == 0 || copy_events(db, events, db_get_int(first, 0, 0), error));
}
