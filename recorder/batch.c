#include "recorder/batch.h"

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/rules/names.h"

#define ID_BYTES sizeof(struct uuid)
#define YEAR_9999 INT64_C(253370764800000)

#define obstack_chunk_alloc g_malloc
#define obstack_chunk_free g_free
#define CHUNK_BYTES (256 * 1024)

void batch_init(struct batch *batch)
{
    *batch = (struct batch){.events = g_ptr_array_new(),
                            .bodies = g_ptr_array_new(),
                            .results = g_ptr_array_new(),
                            .announcements = g_ptr_array_new(),
                            .waiting_since = INT64_MAX};
    obstack_begin(&batch->memory, CHUNK_BYTES);
}

void batch_clear(struct batch *batch)
{
    g_ptr_array_unref(batch->announcements);
    g_ptr_array_unref(batch->results);
    g_ptr_array_unref(batch->bodies);
    g_ptr_array_unref(batch->events);
    obstack_free(&batch->memory, NULL);
}

static void *take_memory(void *memory, size_t size)
{
    return obstack_alloc((struct obstack *)memory, (int)size);
}

static void leave_memory(void *memory G_GNUC_UNUSED, void *piece G_GNUC_UNUSED)
{
}

static bool is_time(int64_t instant)
{
    return instant >= 0 && instant < YEAR_9999;
}

static bool is_id(ProtobufCBinaryData bytes)
{
    struct uuid id;
    return uuid_from_bytes(span_of_binary(bytes), &id) && is_time(uuid_instant(&id));
}

static bool is_text(const char *text, size_t limit)
{
    size_t size = strlen(text);
    return size <= limit && g_utf8_validate_len(text, size, NULL);
}

static bool is_attempt(const Hookfleet__V1__Attempt *attempt)
{
    return attempt->started_at > 0 && is_time(attempt->started_at) &&
           attempt->duration_ms <= INT32_MAX && attempt->http_status <= INT32_MAX &&
           (unsigned)attempt->error <= ATTEMPT_ERROR(BLOCKED) &&
           is_text(attempt->error_detail, SIZE_MAX);
}

static bool is_result(const result_t *result)
{
    return is_id(result->delivery_id) && result->webhook_id.len == ID_BYTES &&
           result->body_id.len == ID_BYTES &&
           (result->resend_of.len == 0 || result->resend_of.len == ID_BYTES) &&
           is_text(result->event_id, NAME_MAX_BYTES) &&
           is_text(result->event_type, NAME_MAX_BYTES) &&
           (unsigned)result->status <= STATUS(DELIVERED) &&
           (unsigned)result->reason <= REASON(DELETED) && result->attempt_count <= INT32_MAX &&
           is_time(result->next_attempt_at) && (!result->attempt || is_attempt(result->attempt));
}

static bool is_body(const body_t *body)
{
    return is_id(body->id) && is_text(body->content_type, NAME_MAX_BYTES) &&
           is_text(body->attributes, SIZE_MAX) && is_text(body->account, NAME_MAX_BYTES) &&
           is_text(body->event_id, NAME_MAX_BYTES) && is_text(body->event_type, NAME_MAX_BYTES);
}

static bool is_sound(const Hookfleet__V1__ResultBatch *record)
{
    for (size_t i = 0; i < record->n_bodies; i++) {
        if (!is_body(record->bodies[i]))
            return false;
    }
    for (size_t i = 0; i < record->n_results; i++) {
        if (!is_result(record->results[i]))
            return false;
    }
    return true;
}

bool batch_add(struct batch *batch, struct span value, int64_t appended_at, GError **error)
{
    ProtobufCAllocator allocator = {take_memory, leave_memory, &batch->memory};
    Hookfleet__V1__ResultBatch *record =
        hookfleet__v1__result_batch__unpack(&allocator, value.size, (const uint8_t *)value.data);
    if (!record || !is_sound(record))
        return error_set(error, ERROR_INVALID, "it is not a record of results");
    for (size_t i = 0; i < record->n_bodies; i++)
        g_ptr_array_add(*record->bodies[i]->account ? batch->events : batch->bodies,
                        record->bodies[i]);
    for (size_t i = 0; i < record->n_results; i++) {
        result_take_later_values(record->results[i]);
        g_ptr_array_add(batch->results, record->results[i]);
    }
    batch->waiting_since = MIN(batch->waiting_since, appended_at);
    return true;
}

static int64_t instant_of(const body_t *body)
{
    return uuid_instant((const struct uuid *)body->id.data);
}

static int body_compare(const void *left, const void *right)
{
    const body_t *a = *(body_t *const *)left;
    const body_t *b = *(body_t *const *)right;
    if (a->offset != b->offset && instant_of(a) == instant_of(b))
        return a->offset < b->offset ? -1 : 1;
    return memcmp(a->id.data, b->id.data, ID_BYTES);
}

static int result_compare(const void *left, const void *right)
{
    return memcmp((*(result_t *const *)left)->delivery_id.data,
                  (*(result_t *const *)right)->delivery_id.data, ID_BYTES);
}

static void drop_repeats(GPtrArray *sorted)
{
    guint kept = 0;
    for (guint i = 0; i < sorted->len; i++) {
        if (kept == 0 || body_compare(&sorted->pdata[kept - 1], &sorted->pdata[i]) != 0)
            sorted->pdata[kept++] = sorted->pdata[i];
    }
    g_ptr_array_set_size(sorted, (gint)kept);
}

void batch_sort(struct batch *batch)
{
    g_ptr_array_sort(batch->events, body_compare);
    drop_repeats(batch->events);
    g_ptr_array_sort(batch->bodies, body_compare);
    g_ptr_array_sort(batch->results, result_compare);
}

static bool is_lone_announcement(const GPtrArray *sorted, guint index)
{
    void **place = &sorted->pdata[index];
    const result_t *result = *place;
    return result->status == STATUS(PENDING) && result->attempt_count == 0 && !result->attempt &&
           !result->reason && result->resend_of.len == 0 &&
           (index == 0 || result_compare(place - 1, place) != 0) &&
           (index + 1 == sorted->len || result_compare(place, place + 1) != 0);
}

void batch_set_aside(struct batch *batch, guint least)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < batch->results->len; i++)
        g_ptr_array_add(is_lone_announcement(batch->results, i) ? batch->announcements : others,
                        batch->results->pdata[i]);
    if (batch->announcements->len < least) {
        g_ptr_array_set_size(batch->announcements, 0);
        return;
    }
    g_ptr_array_unref(batch->results);
    batch->results = g_steal_pointer(&others);
}

GHashTable *batch_named_bodies(const struct batch *batch)
{
    GHashTable *ids = g_hash_table_new(uuid_hash, uuid_equal);
    const GPtrArray *lists[] = {batch->results, batch->announcements};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++)
            g_hash_table_add(ids, ((const result_t *)lists[list]->pdata[i])->body_id.data);
    }
    return ids;
}

static bool is_prompt_success(const result_t *result)
{
    return result->status == STATUS(DELIVERED) && result->attempt_count == 1 && result->attempt &&
           result->attempt->http_status && !result->attempt->error &&
           !*result->attempt->error_detail;
}

static void merge(result_t *into, const result_t *other)
{
    if (is_prompt_success(other) &&
        (!into->attempt || other->attempt->started_at < into->attempt->started_at))
        into->attempt = other->attempt;
    if (other->status > into->status ||
        (other->status == into->status && other->reason > into->reason)) {
        into->status = other->status;
        into->reason = other->reason;
    }
    if (other->attempt_count > into->attempt_count ||
        (other->attempt_count == into->attempt_count &&
         other->next_attempt_at > into->next_attempt_at)) {
        into->attempt_count = other->attempt_count;
        into->next_attempt_at = other->next_attempt_at;
    }
}

result_t batch_next_delivery(const struct batch *batch, guint *index)
{
    void **first = &batch->results->pdata[*index];
    result_t merged = *(result_t *)*first;
    if (!is_prompt_success(&merged))
        merged.attempt = NULL;
    while (++*index < batch->results->len &&
           result_compare(first, &batch->results->pdata[*index]) == 0)
        merge(&merged, batch->results->pdata[*index]);
    if (merged.status != STATUS(PENDING))
        merged.next_attempt_at = 0;
    if (merged.attempt_count > 1)
        merged.attempt = NULL;
    return merged;
}

static void add_day(GArray *days, ProtobufCBinaryData id, bool has_bodies)
{
    struct batch_day day = {uuid_instant((const struct uuid *)id.data) / DAY_MS, has_bodies};
    guint place = days->len;
    while (place > 0 && g_array_index(days, struct batch_day, place - 1).number > day.number)
        place--;
    if (place == 0 || g_array_index(days, struct batch_day, place - 1).number != day.number)
        g_array_insert_val(days, place, day);
}

GArray *batch_days(const struct batch *batch)
{
    GArray *days = g_array_new(FALSE, FALSE, sizeof(struct batch_day));
    for (guint i = 0; i < batch->events->len; i++)
        add_day(days, ((const body_t *)batch->events->pdata[i])->id, true);
    for (guint i = 0; i < batch->bodies->len; i++)
        add_day(days, ((const body_t *)batch->bodies->pdata[i])->id, true);
    for (guint i = 0; i < batch->results->len; i++)
        add_day(days, ((const result_t *)batch->results->pdata[i])->delivery_id, false);
    return days;
}

static GBytes *pack_piece(body_t *body, result_t *result)
{
    Hookfleet__V1__ResultBatch piece = HOOKFLEET__V1__RESULT_BATCH__INIT;
    piece.n_bodies = body != NULL;
    piece.bodies = &body;
    piece.n_results = result != NULL;
    piece.results = &result;
    uint8_t *bytes = g_malloc(hookfleet__v1__result_batch__get_packed_size(&piece));
    return g_bytes_new_take(bytes, hookfleet__v1__result_batch__pack(&piece, bytes));
}

GPtrArray *batch_split(struct span value)
{
    Hookfleet__V1__ResultBatch *record =
        hookfleet__v1__result_batch__unpack(NULL, value.size, (const uint8_t *)value.data);
    if (!record)
        return NULL;
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < record->n_bodies; i++)
        g_ptr_array_add(pieces, pack_piece(record->bodies[i], NULL));
    for (size_t i = 0; i < record->n_results; i++)
        g_ptr_array_add(pieces, pack_piece(NULL, record->results[i]));
    hookfleet__v1__result_batch__free_unpacked(record, NULL);
    return pieces;
}
