#include "cli/dead/choice.h"

bool dead_choice_init(struct dead_choice *choice, const struct invocation *invocation,
                      GError **error)
{
    choice->reason = invocation_option(invocation, "reason");
    choice->with_replayed =
        invocation->operand_count > 0 || invocation_option(invocation, "replayed");
    if (invocation->operand_count > 0)
        choice->unseen_ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < invocation->operand_count; i++) {
        char *id = invocation->operands[i];
        if (!g_regex_match_simple("^[0-9]+:[0-9]+$", id, 0, 0))
            return error_set(
                error, ERROR_INVALID,
                "\"%s\" is not an id as `hookfleet dead list` prints them, such as 3:17", id);
        g_hash_table_add(choice->unseen_ids, id);
    }
    return true;
}

void dead_choice_clear(struct dead_choice *choice)
{
    g_clear_pointer(&choice->unseen_ids, g_hash_table_unref);
}

bool dead_choice_takes(struct dead_choice *choice, const struct dead_record *record)
{
    if (choice->unseen_ids && !g_hash_table_remove(choice->unseen_ids, record->id))
        return false;
    if (record->replayed && !choice->with_replayed)
        return false;
    return !choice->reason ||
           (record->reason.data && memmem(record->reason.data, record->reason.size, choice->reason,
                                          strlen(choice->reason)));
}

bool dead_choice_check_found(const struct dead_choice *choice, GError **error)
{
    if (!choice->unseen_ids || g_hash_table_size(choice->unseen_ids) == 0)
        return true;
    g_autofree gpointer *ids = g_hash_table_get_keys_as_array(choice->unseen_ids, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)ids);
    return error_set(error, ERROR_INVALID, "the dead topic has no record %s", list);
}
