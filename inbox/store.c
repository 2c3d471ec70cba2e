#include "inbox/store.h"

#include "common/base/log.h"
#include "common/db/array.h"

extern const struct embedded_file inbox_migrations[];
const struct schema inbox_schema = {"inbox", inbox_migrations};

enum column {
    SOURCE,
    ID,
    TYPE,
    SIGNED_TYPE,
    SUBJECT,
    CE_SOURCE,
    ORIGIN,
    PROBLEM,
    HEADERS,
    RAW,
    COLUMN_COUNT
};

static struct span text_or_null(const char *text)
{
    return span_of_text(*text ? text : NULL);
}

bool store_arrivals(struct db *db, const struct arrival *const *arrivals, size_t count,
                    GError **error)
{
    struct db_array columns[COLUMN_COUNT];
    for (int column = 0; column < COLUMN_COUNT; column++)
        db_array_init(&columns[column], column == RAW ? DB_BYTEA : DB_TEXT);
    for (size_t i = 0; i < count; i++) {
        const struct arrival *arrival = arrivals[i];
        db_array_add(&columns[SOURCE], span_of_text(arrival->source->name));
        db_array_add(&columns[ID], span_of_text(arrival->id));
        db_array_add(&columns[TYPE], text_or_null(arrival->type));
        db_array_add(&columns[SIGNED_TYPE],
                     text_or_null(arrival->type_is_in_body ? arrival->type : ""));
        db_array_add(&columns[SUBJECT], text_or_null(arrival->subject));
        db_array_add(&columns[CE_SOURCE], text_or_null(arrival->ce_source));
        db_array_add(&columns[ORIGIN], span_of_text(arrival->origin));
        db_array_add(&columns[PROBLEM], text_or_null(arrival->problem));
        db_array_add(&columns[HEADERS], span_of_text(arrival->headers));
        db_array_add(&columns[RAW], arrival->raw);
    }

    struct db_param params[COLUMN_COUNT];
    for (int column = 0; column < COLUMN_COUNT; column++)
        params[column] = db_array_param(&columns[column]);
    bool stored =
        db_execute_params(db, "SELECT inbox.store_events($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                          params, COLUMN_COUNT, error);
    for (int column = 0; column < COLUMN_COUNT; column++)
        db_array_clear(&columns[column]);

    for (size_t i = 0; stored && i < count; i++) {
        if (*arrivals[i]->problem)
            log_warn_sparingly("%s: event %s is kept as dead: %s", arrivals[i]->source->name,
                               arrivals[i]->id, arrivals[i]->problem);
    }
    return stored;
}

bool store_arrival(struct db *db, const struct arrival *arrival, GError **error)
{
    return store_arrivals(db, &arrival, 1, error);
}
