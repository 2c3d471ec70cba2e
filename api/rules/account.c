#include "api/rules/account.h"

#include "api/rules/members.h"
#include "common/base/text.h"

static bool check_id(struct span id, GError **error)
{
    if (!id.data)
        return refuse_field(error, "id", "is required, as a string");
    if (!name_check("id", id, error))
        return refusal_blame(error, "id");
    return (id.data[0] != ' ' && id.data[id.size - 1] != ' ') ||
           refuse_field(error, "id", "starts or ends with a space, which no header can carry");
}

struct account_settings *account_blank(struct span id, GError **error)
{
    if (!check_id(id, error))
        return NULL;
    struct account_settings *account = account_settings_new();
    account->id = g_strndup(id.data, id.size);
    return account;
}

struct account_settings *account_change(const struct account_settings *old, json_object *changes,
                                        const char *also, GError **error)
{
    g_autoptr(account_settings_t) account = account_settings_new();
    fields_copy(&account_fields, old, account);
    bool is_sound = members_apply(&account_fields, account, changes, also, error);
    return is_sound ? g_steal_pointer(&account) : NULL;
}
