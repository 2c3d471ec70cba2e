/* GET /v1/webhooks: an account's, or for the admin who names no account, everybody's. */
#include "api/routes/routes.h"

#include "api/query.h"
#include "api/store/webhooks.h"

/* Health is judged from history, so a request gives up after this many rounds of webhooks, and
 * leaves the rest to its cursor. */
#define ROUND 100
#define MOST_ROUNDS 10

static bool read_states(const struct call *call, GStrv *states, GError **error)
{
    static const char *const known[] = {"healthy", "degraded", "failing", "idle", NULL};
    if (!query_list(call, "health", states, error))
        return false;
    for (char **state = *states; *state; state++) {
        if (!g_strv_contains(known, *state))
            return refuse_field(error, "health", "must be healthy, degraded, failing or idle");
    }
    return true;
}

/* The next round, as objects with `id` and `health`. */
static json_object *judge_round(struct call *call, const struct webhook_choice *choice,
                                GError **error)
{
    g_autoptr(PGresult) ids = webhook_select_ids(call, choice, ROUND, error);
    if (!ids)
        return NULL;
    g_autoptr(json_object) round = json_object_new_array();
    for (int row = 0; row < PQntuples(ids); row++)
        json_set_text(page_add_item(round), "id", db_get_text(ids, row, 0));
    return health_add(call, round, error) ? g_steal_pointer(&round) : NULL;
}

/* Adds to `found` those in one of `states`, and moves the page's start past each that it has
 * judged. Returns false if it stopped at one for which the page has no room. */
static bool sift(json_object *round, GStrv states, struct page *page, GPtrArray *found)
{
    for (size_t i = 0; i < json_object_array_length(round); i++) {
        json_object *item = json_object_array_get_idx(round, i);
        const char *state = json_get_text(input_member(item, "health"), "state");
        if (g_strv_contains((const char *const *)states, state)) {
            if ((int)found->len == page->limit)
                return false;
            g_ptr_array_add(found, g_strdup(json_get_text(item, "id")));
        }
        uuid_parse(json_get_text(item, "id"), &page->before);
    }
    return true;
}

/* Adds a page's worth of ids to `found`. Leaves in `cursor` where to go on, or NULL at the end. */
static bool find_by_health(struct call *call, struct webhook_choice choice, GStrv states,
                           GPtrArray *found, char **cursor, GError **error)
{
    for (int rounds = 0; rounds < MOST_ROUNDS; rounds++) {
        g_autoptr(json_object) round = judge_round(call, &choice, error);
        if (!round)
            return false;
        if (!sift(round, states, &choice.page, found))
            break;
        if (json_object_array_length(round) < ROUND)
            return true;
    }
    *cursor = g_strdup(uuid_format(&choice.page.before).text);
    return true;
}

bool webhooks_list(struct call *call, GError **error)
{
    struct webhook_choice choice = {0};
    bool with_health = false;
    g_auto(GStrv) states = NULL;
    if (!page_read(call, &choice.page, error) ||
        !query_includes(call, "health", &with_health, error) ||
        !query_bool(call, "deleted", &choice.deleted, error) || !read_states(call, &states, error))
        return false;

    g_autofree char *cursor = NULL;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (*states && !find_by_health(call, choice, states, found, &cursor, error))
        return false;
    g_ptr_array_add(found, NULL);
    g_autofree char *ids = *states ? g_strjoinv(",", (char **)found->pdata) : NULL;
    choice.ids = ids;

    bool has_more = false;
    g_autoptr(GPtrArray) webhooks = webhook_load_page(call, &choice, &has_more, error);
    if (!webhooks)
        return false;
    const struct webhook *last = has_more ? webhooks->pdata[webhooks->len - 1] : NULL;
    json_object *items = page_answer(call, last ? uuid_format(&last->id).text : cursor);
    for (guint i = 0; i < webhooks->len; i++)
        webhooks_show(call, webhooks->pdata[i], page_add_item(items));
    return !(with_health || *states) || health_add(call, items, error);
}
