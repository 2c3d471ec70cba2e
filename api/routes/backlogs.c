/* GET /v1/backlogs: the webhooks that hold back the most, in an account or in the whole fleet. */
#include "api/routes/routes.h"

#include "api/store/webhooks.h"

static const char largest_sql[] =
    "SELECT string_agg(webhook_id::text, ',') FILTER (WHERE place <= $2),"
    " count(*), coalesce(sum(count), 0)::bigint FROM ("
    " SELECT webhook_id, count, row_number() OVER (ORDER BY count DESC, webhook_id) AS place"
    " FROM hookfleet.backlog_list b JOIN hookfleet.webhooks w ON w.id = webhook_id"
    " WHERE (b.account_id = $1 OR $1 IS NULL) AND deleted_at IS NULL AND count > 0) ranked";

static int64_t backlog_of(const void *item)
{
    json_object *backlog = input_member(*(json_object *const *)item, "backlog");
    return json_object_get_int64(input_member(backlog, "count"));
}

static int larger_first(const void *one, const void *other)
{
    return (backlog_of(one) < backlog_of(other)) - (backlog_of(one) > backlog_of(other));
}

bool backlogs_list(struct call *call, GError **error)
{
    struct webhook_choice choice = {0};
    if (!page_read(call, &choice.page, error))
        return false;
    g_autoptr(PGresult) largest = db_query(
        call->db, error, largest_sql, db_text(call->caller.account), db_int(choice.page.limit));
    if (!largest)
        return false;
    choice.ids = db_get_text(largest, 0, 0) ?: "";
    bool has_more = false;
    g_autoptr(GPtrArray) webhooks = webhook_load_page(call, &choice, &has_more, error);
    if (!webhooks)
        return false;
    json_object *items = page_answer(call, NULL);
    for (guint i = 0; i < webhooks->len; i++)
        webhooks_show(call, webhooks->pdata[i], page_add_item(items));
    json_set_int(call->answer, "webhooks", db_get_int(largest, 0, 1));
    json_set_int(call->answer, "deliveries", db_get_int(largest, 0, 2));
    if (!health_add(call, items, error))
        return false;
    json_object_array_sort(items, larger_first);
    return true;
}
