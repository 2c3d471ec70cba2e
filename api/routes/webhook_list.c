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

/* The filters that need a webhook's health. */
struct sieve {
    GStrv states;
    bool trouble;
};

static bool passes(const struct sieve *sieve, const char *state, bool is_switched_off)
{
    bool is_troubled =
        is_switched_off || g_strv_contains((const char *[]){"failing", "degraded", NULL}, state);
    return (!*sieve->states || g_strv_contains((const char *const *)sieve->states, state)) &&
           (!sieve->trouble || is_troubled);
}

/* A round's webhooks, as objects with `id` and `health`. */
static json_object *judge(struct call *call, const struct found *round, GError **error)
{
    g_autoptr(json_object) judged = json_object_new_array();
    for (int row = 0; row < round->count; row++)
        json_set_text(page_add_item(judged), "id", db_get_text(round->rows, row, ROUND_ID));
    return round->count == 0 || health_add(call, judged, error) ? g_steal_pointer(&judged) : NULL;
}

/* Adds to `kept` those that pass, and moves the page's start past each that it has judged. Returns
 * false if it stopped at one for which the page has no room. */
static bool sift(const struct found *round, json_object *judged, const struct sieve *sieve,
                 struct page *page, GPtrArray *kept)
{
    for (int row = 0; row < round->count; row++) {
        json_object *item = json_object_array_get_idx(judged, row);
        const char *state = json_get_text(input_member(item, "health"), "state");
        if (passes(sieve, state, db_get_bool(round->rows, row, ROUND_IS_SWITCHED_OFF))) {
            if ((int)kept->len == page->limit)
                return false;
            g_ptr_array_add(kept, g_strdup(json_get_text(item, "id")));
        }
        uuid_parse(json_get_text(item, "id"), &page->before);
    }
    return true;
}

/* Adds a page's worth of ids to `kept`. Leaves in `cursor` where to go on, or NULL at the end. */
static bool find_by_health(struct call *call, struct webhook_choice choice,
                           const struct sieve *sieve, GPtrArray *kept, char **cursor,
                           GError **error)
{
    for (int rounds = 0; rounds < MOST_ROUNDS; rounds++) {
        g_auto(found_t) round = {0};
        if (!webhook_find_round(call, &choice, sieve->trouble, ROUND, &round, error))
            return false;
        g_autoptr(json_object) judged = judge(call, &round, error);
        if (!judged)
            return false;
        if (!sift(&round, judged, sieve, &choice.page, kept))
            break;
        if (!round.next)
            return true;
        uuid_parse(round.next, &choice.page.before);
    }
    *cursor = g_strdup(uuid_format(&choice.page.before).text);
    return true;
}

bool webhooks_list(struct call *call, GError **error)
{
    struct webhook_choice choice = {0};
    struct query_text search;
    bool with_health = false;
    bool trouble = false;
    g_auto(GStrv) states = NULL;
    if (!page_read(call, &choice.page, error) ||
        !query_includes(call, "health", &with_health, error) ||
        !query_bool(call, "deleted", &choice.deleted, error) ||
        !query_text(call, "search", &search, error) ||
        !query_bool(call, "trouble", &trouble, error) || !read_states(call, &states, error))
        return false;
    choice.search = *search.text ? search.text : NULL;

    const bool sifts = *states || trouble;
    g_autofree char *cursor = NULL;
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    if (sifts &&
        !find_by_health(call, choice, &(struct sieve){states, trouble}, kept, &cursor, error))
        return false;
    g_ptr_array_add(kept, NULL);
    g_autofree char *ids = sifts ? g_strjoinv(",", (char **)kept->pdata) : NULL;
    choice.ids = ids;

    bool has_more = false;
    g_autoptr(GPtrArray) webhooks = webhook_load_page(call, &choice, &has_more, error);
    if (!webhooks)
        return false;
    const struct webhook *last = has_more ? webhooks->pdata[webhooks->len - 1] : NULL;
    json_object *items = page_answer(call, last ? uuid_format(&last->id).text : cursor);
    for (guint i = 0; i < webhooks->len; i++)
        webhooks_show(call, webhooks->pdata[i], page_add_item(items));
    return !(with_health || sifts) || health_add(call, items, error);
}
