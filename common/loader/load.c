#include "common/loader/load.h"

#include "common/process/process.h"

#define RECORD_OVERHEAD 512

static void stride_clear(void *stride)
{
    partition_unref(((struct stride *)stride)->partition);
}

static void refusal_clear(void *refusal)
{
    g_free(((struct refusal *)refusal)->reason);
}

static GArray *records_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct record));
}

struct load *load_new(void)
{
    struct load *load = g_new(struct load, 1);
    *load = (struct load){
        .records = records_new(),
        .strides = g_array_new(FALSE, FALSE, sizeof(struct stride)),
        .refused = g_array_new(FALSE, FALSE, sizeof(struct refusal)),
        .pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
    g_array_set_clear_func(load->strides, stride_clear);
    g_array_set_clear_func(load->refused, refusal_clear);
    return load;
}

void load_finish(struct load *load)
{
    for (guint i = 0; i < load->records->len; i++) {
        struct record *record = &g_array_index(load->records, struct record, i);
        ticket_release(record->ticket);
        record_clear(record);
    }
    g_array_unref(load->records);
    g_array_unref(load->strides);
    g_clear_pointer(&load->accepted, g_array_unref);
    g_array_unref(load->refused);
    g_ptr_array_unref(load->pieces);
    g_free(load);
}

static size_t weight_of(const struct record *record)
{
    return record->value.size + RECORD_OVERHEAD;
}

void load_add(struct load *load, const struct record *record)
{
    g_array_append_val(load->records, *record);
    load->bytes += weight_of(record);
}

void load_add_stride(struct load *load, struct stride stride)
{
    stride.partition = partition_ref(stride.partition);
    g_array_append_val(load->strides, stride);
}

/* Keeps the others in their order. `owner` is NULL if the records own nothing. */
static void drop_leaving_records(GArray *records, struct load *owner)
{
    guint kept = 0;
    for (guint i = 0; i < records->len; i++) {
        struct record *record = &g_array_index(records, struct record, i);
        if (!record->partition->leaving) {
            g_array_index(records, struct record, kept++) = *record;
        } else if (owner) {
            owner->bytes -= weight_of(record);
            ticket_abandon(record->ticket);
            record_clear(record);
        }
    }
    g_array_set_size(records, kept);
}

void load_drop_leavers(struct load *load)
{
    if (load->accepted)
        drop_leaving_records(load->accepted, NULL);
    drop_leaving_records(load->records, load);
    for (guint i = load->strides->len; i-- > 0;) {
        if (g_array_index(load->strides, struct stride, i).partition->leaving)
            g_array_remove_index(load->strides, i);
    }
}

struct writing {
    struct load *load;
    struct db *db;
    struct position_key key;
    const struct cargo_handler *handler;
};

static bool is_refusal(const GError *error)
{
    return error_is(error, ERROR_INVALID) || error_is(error, ERROR_CONFLICT);
}

static bool has_mistaken_stride(const struct load *load)
{
    for (guint i = 0; i < load->strides->len; i++) {
        if (g_array_index(load->strides, struct stride, i).is_mistaken)
            return true;
    }
    return false;
}

/* Succeeds without writing if a stride is mistaken. */
static bool commit_cargo(const struct writing *writing, const struct cargo *cargo, GError **error)
{
    const struct cargo_handler *handler = writing->handler;
    return positions_move(writing->db, writing->key, writing->load->strides, error) &&
           (has_mistaken_stride(writing->load) ||
            (handler->write(handler->context, writing->db, cargo, error) &&
             db_commit(writing->db, error)));
}

static bool try_cargo(const struct writing *writing, const struct cargo *cargo, GError **error)
{
    return writing->handler->write(writing->handler->context, writing->db, cargo, error) &&
           db_script(writing->db, "SET CONSTRAINTS ALL IMMEDIATE", error);
}

static bool transact(const struct writing *writing,
                     bool (*step)(const struct writing *, const struct cargo *, GError **),
                     const struct cargo *cargo, GError **error)
{
    for (bool is_first = true;; is_first = false) {
        g_autoptr(GError) failure = NULL;
        bool done = db_begin(writing->db, &failure) && step(writing, cargo, &failure);
        db_rollback(writing->db);
        if (done)
            return true;
        if (!is_first || !error_is(failure, ERROR_CONFLICT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
}

/* The pieces of a record, as records; or NULL if it has only one. */
static GArray *split(const struct writing *writing, const struct record *record)
{
    g_autoptr(GPtrArray) values =
        writing->handler->split ? writing->handler->split(record->value) : NULL;
    if (!values || values->len < 2)
        return NULL;
    GArray *pieces = records_new();
    for (guint i = 0; i < values->len; i++) {
        struct record piece = *record;
        piece.value = span_of_bytes(values->pdata[i]);
        g_array_append_val(pieces, piece);
    }
    g_ptr_array_add(writing->load->pieces, g_steal_pointer(&values));
    return pieces;
}

/* Halves what PostgreSQL refuses until the fault is in one piece. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of a load */
static bool sift(const struct writing *writing, const struct record *records, guint count,
                 GArray *accepted, GError **error)
{
    if (process_stopping())
        return error_set(error, ERROR_UNAVAILABLE, "the process is stopping");
    g_autoptr(GError) failure = NULL;
    if (transact(writing, try_cargo, &(struct cargo){.records = records, .record_count = count},
                 &failure)) {
        g_array_append_vals(accepted, records, count);
        return true;
    }
    if (!is_refusal(failure) || count == 0) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autoptr(GArray) pieces = count == 1 ? split(writing, records) : NULL;
    if (pieces) {
        records = (const struct record *)pieces->data;
        count = pieces->len;
    }
    if (count > 1)
        return sift(writing, records, count / 2, accepted, error) &&
               sift(writing, records + count / 2, count - count / 2, accepted, error);
    struct refusal refusal = {*records, g_strdup(failure->message)};
    g_array_append_val(writing->load->refused, refusal);
    return true;
}

/* If no one piece is at fault, as when a day was dropped just then, `refusal` is the error. */
static bool sift_load(const struct writing *writing, const struct cargo *cargo,
                      const GError *refusal, GError **error)
{
    struct load *load = writing->load;
    g_autoptr(GArray) accepted = records_new();
    if (!sift(writing, cargo->records, cargo->record_count, accepted, error)) {
        g_array_set_size(load->refused, 0);
        return false;
    }
    if (load->refused->len == 0)
        return error_set(error, ERROR_UNAVAILABLE, "%s", refusal->message);
    g_clear_pointer(&load->accepted, g_array_unref);
    load->accepted = g_steal_pointer(&accepted);
    return true;
}

static bool find_stored(const struct writing *writing, GError **error)
{
    GArray *strides = writing->load->strides;
    for (guint i = 0; i < strides->len; i++) {
        struct stride *stride = &g_array_index(strides, struct stride, i);
        stride->stored = (struct position){0};
        if (stride->is_mistaken &&
            !position_take(writing->db, writing->key, stride->partition->number, &stride->stored,
                           error))
            return false;
    }
    return true;
}

bool load_write(struct load *load, struct db *db, struct position_key key,
                const struct cargo_handler *handler, enum load_outcome *outcome, GError **error)
{
    const struct writing writing = {load, db, key, handler};
    const GArray *records = load->accepted ? load->accepted : load->records;
    const struct cargo cargo = {(const struct record *)records->data, records->len,
                                (const struct stride *)load->strides->data, load->strides->len,
                                load->read_at};
    g_autoptr(GError) failure = NULL;
    if (transact(&writing, commit_cargo, &cargo, &failure)) {
        *outcome = has_mistaken_stride(load) ? LOAD_MISTAKEN : LOAD_WRITTEN;
        return *outcome == LOAD_WRITTEN || find_stored(&writing, error);
    }
    *outcome = LOAD_SIFTED;
    if (is_refusal(failure))
        return sift_load(&writing, &cargo, failure, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
