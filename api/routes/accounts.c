/* /v1/accounts: the operator's customers. */
#include "api/routes/routes.h"

#include "api/conditions.h"
#include "api/page.h"
#include "api/query.h"
#include "api/rules/account.h"
#include "api/rules/members.h"
#include "api/store/accounts.h"
#include "common/fields/values.h"

static void show_row(json_object *item, const PGresult *rows, int row)
{
    g_autoptr(account_settings_t) account = account_read_row(rows, row);
    fields_show(&account_fields, account, item);
}

static void answer_with(struct call *call, const struct account_settings *account)
{
    fields_show(&account_fields, account, call->answer);
    conditions_add_etag(call, &account_fields, account);
}

static struct account_settings *load(struct call *call, enum locking locking, GError **error)
{
    struct account_settings *account = NULL;
    if (account_find(call, call->ids[0], locking, &account, error) && !account)
        refusal_report(error, 404, "there is no such account");
    return account;
}

static bool create(struct call *call, struct span id, GError **error)
{
    g_autoptr(account_settings_t) blank = account_blank(id, error);
    g_autoptr(account_settings_t) account =
        blank ? account_change(blank, call->body, "id", error) : NULL;
    if (!account || !account_save(call, NULL, account, error))
        return false;
    call->status = 201;
    answer_with(call, account);
    g_autoptr(PGresult) key = keys_issue(call, account->id, NULL, error);
    if (key)
        json_set_text(call->answer, "apiKeyId", db_get_text(key, 0, 0));
    return key != NULL;
}

static bool change(struct call *call, const struct account_settings *old, GError **error)
{
    g_autoptr(account_settings_t) account = account_change(old, call->body, NULL, error);
    if (!account || !account_save(call, old, account, error))
        return false;
    answer_with(call, account);
    return true;
}

/* As in an event, a number serves by its text. */
static struct span given_id(const struct call *call)
{
    json_object *given = input_member(call->body, "id");
    return json_object_is_type(given, json_type_int) ? span_of_text(json_object_get_string(given))
                                                     : value_span(given);
}

bool accounts_create(struct call *call, GError **error)
{
    return create(call, given_id(call), error);
}

bool accounts_list(struct call *call, GError **error)
{
    int limit = 0;
    struct query_text cursor;
    struct query_text search;
    gint64 before = G_MAXINT64;
    if (!page_read_limit(call, &limit, error) || !query_text(call, "cursor", &cursor, error) ||
        !query_text(call, "search", &search, error))
        return false;
    if (*cursor.text && !g_ascii_string_to_signed(cursor.text, 10, 0, G_MAXINT64, &before, NULL))
        return refuse_field(error, "cursor", "must be the nextCursor of an earlier page");
    g_autoptr(PGresult) rows = account_select_page(call, before, limit + 1, search.text, error);
    return rows && page_answer_rows(call, rows, limit, show_row);
}

bool accounts_read(struct call *call, GError **error)
{
    g_autoptr(account_settings_t) account = load(call, UNLOCKED, error);
    if (account)
        answer_with(call, account);
    return account != NULL;
}

bool accounts_change(struct call *call, GError **error)
{
    g_autoptr(account_settings_t) old = load(call, LOCKED, error);
    return old && conditions_check(call, &account_fields, old, error) && change(call, old, error);
}

/* Unlike a webhook's PUT, this keeps what it does not name: a sync of names must not lift a limit
 * that somebody set by hand. */
bool accounts_put(struct call *call, GError **error)
{
    struct span id = span_of_text(call->ids[0]);
    if (input_member(call->body, "id") && !span_equal(given_id(call), id))
        return refuse_field(error, "id", "is not the one in the path");
    members_drop_read_only(&account_fields, call->body);

    g_autoptr(account_settings_t) blank = account_blank(id, error);
    g_autoptr(account_settings_t) old = NULL;
    if (!blank || !conditions_take_turn(call, blank->id, NULL, error) ||
        !account_find(call, blank->id, LOCKED, &old, error) ||
        !conditions_check(call, &account_fields, old, error))
        return false;
    return old ? change(call, old, error) : create(call, id, error);
}
