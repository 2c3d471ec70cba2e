#include "common/loader/positions.h"

#include "common/db/array.h"

#define POSITION "next_offset, landmark_offset, landmark_time"

bool position_take(struct db *db, struct position_key key, int partition, struct position *position,
                   GError **error)
{
    /* The update waits for a last owner's transaction that is still under way. */
    g_autoptr(PGresult) row = db_query(
        db, error,
        "INSERT INTO hookfleet.positions (reader, topic, partition, " POSITION ")"
        " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (reader, topic, partition)"
        " DO UPDATE SET partition = excluded.partition RETURNING " POSITION,
        db_text(key.reader), db_text(key.topic), db_int(partition), db_int(position->offset),
        db_int(position->landmark.offset), db_int(position->landmark.time));
    if (row)
        *position = (struct position){db_get_int(row, 0, 0),
                                      {db_get_int(row, 0, 1), db_get_int(row, 0, 2)}};
    return row != NULL;
}

static const char move_sql[] =
    "UPDATE hookfleet.positions SET (" POSITION ") = (to_offset, to_landmark, to_time)"
    " FROM unnest($3::int8[], $4::int8[], $5::int8[], $6::int8[], $7::int8[], $8::int8[], $9::int8[])"
    " WITH ORDINALITY AS stride"
    " (number, from_offset, from_landmark, from_time, to_offset, to_landmark, to_time, place)"
    " WHERE (reader, topic, partition) = ($1, $2, number)"
    " AND (" POSITION ") = (from_offset, from_landmark, from_time) RETURNING place - 1";

static void add_position(struct db_array *columns, struct position position)
{
    db_array_add_int(&columns[0], position.offset);
    db_array_add_int(&columns[1], position.landmark.offset);
    db_array_add_int(&columns[2], position.landmark.time);
}

bool positions_move(struct db *db, struct position_key key, GArray *strides, GError **error)
{
    enum {
        NUMBER,
        FROM,
        TO = FROM + 3,
        COLUMNS = TO + 3
    };
    struct db_array columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        db_array_init(&columns[i], DB_INT8);
    for (guint i = 0; i < strides->len; i++) {
        const struct stride *stride = &g_array_index(strides, struct stride, i);
        db_array_add_int(&columns[NUMBER], stride->partition->number);
        add_position(&columns[FROM], stride->from);
        add_position(&columns[TO], stride->to);
    }
    struct db_param params[2 + COLUMNS] = {db_text(key.reader), db_text(key.topic)};
    for (int i = 0; i < COLUMNS; i++)
        params[2 + i] = db_array_param(&columns[i]);
    g_autoptr(PGresult) moved = db_query_params(db, move_sql, params, G_N_ELEMENTS(params), error);
    for (int i = 0; i < COLUMNS; i++)
        db_array_clear(&columns[i]);

    for (guint i = 0; i < strides->len; i++)
        g_array_index(strides, struct stride, i).is_mistaken = moved != NULL;
    for (int row = 0; row < PQntuples(moved); row++)
        g_array_index(strides, struct stride, db_get_int(moved, row, 0)).is_mistaken = false;
    return moved != NULL;
}
