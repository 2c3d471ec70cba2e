/* The list of commands. */
#include "cli/command.h"

extern const struct command serve_command;
extern const struct command producer_command;
extern const struct command dispatcher_command;
extern const struct command scheduler_command;
extern const struct command recorder_command;
extern const struct command api_command;
extern const struct command bridge_command;
extern const struct command bridge_check_command;
extern const struct command migrate_command;
extern const struct command topics_command;
extern const struct command status_command;
extern const struct command emit_command;
extern const struct command listen_command;
extern const struct command dead_list_command;
extern const struct command dead_replay_command;
extern const struct command rekey_command;
extern const struct command fields_command;
extern const struct command accounts_list_command;
extern const struct command accounts_show_command;
extern const struct command accounts_create_command;
extern const struct command accounts_update_command;
extern const struct command accounts_erase_command;
extern const struct command accounts_keys_command;
extern const struct command accounts_add_key_command;
extern const struct command accounts_revoke_key_command;
extern const struct command accounts_link_command;
extern const struct command accounts_revoke_links_command;
extern const struct command tokens_create_command;
extern const struct command tokens_list_command;
extern const struct command tokens_revoke_command;
extern const struct command audit_command;
extern const struct command webhooks_list_command;
extern const struct command webhooks_show_command;
extern const struct command webhooks_create_command;
extern const struct command webhooks_update_command;
extern const struct command webhooks_delete_command;
extern const struct command webhooks_test_command;
extern const struct command webhooks_retry_command;
extern const struct command webhooks_preview_command;
extern const struct command webhooks_rotate_command;
extern const struct command deliveries_list_command;
extern const struct command deliveries_show_command;
extern const struct command deliveries_resend_command;
extern const struct command deliveries_trace_command;
extern const struct command recover_command;
extern const struct command events_list_command;
extern const struct command events_erase_command;
extern const struct command feed_command;
extern const struct command replay_command;
extern const struct command import_command;
extern const struct command export_command;
extern const struct command event_types_list_command;
extern const struct command event_types_show_command;
extern const struct command event_types_put_command;
extern const struct command event_types_delete_command;
extern const struct command inbox_command;
extern const struct command inbox_check_command;
extern const struct command inbox_list_command;
extern const struct command inbox_replay_command;
extern const struct command inbox_register_command;

const struct command *const commands[] = {
    &serve_command,
    &producer_command,
    &dispatcher_command,
    &scheduler_command,
    &recorder_command,
    &api_command,
    &bridge_command,
    &bridge_check_command,
    &migrate_command,
    &topics_command,
    &status_command,
    &emit_command,
    &listen_command,
    &dead_list_command,
    &dead_replay_command,
    &rekey_command,
    &fields_command,
    &accounts_list_command,
    &accounts_show_command,
    &accounts_create_command,
    &accounts_update_command,
    &accounts_erase_command,
    &accounts_keys_command,
    &accounts_add_key_command,
    &accounts_revoke_key_command,
    &accounts_link_command,
    &accounts_revoke_links_command,
    &tokens_create_command,
    &tokens_list_command,
    &tokens_revoke_command,
    &audit_command,
    &webhooks_list_command,
    &webhooks_show_command,
    &webhooks_create_command,
    &webhooks_update_command,
    &webhooks_delete_command,
    &webhooks_test_command,
    &webhooks_retry_command,
    &webhooks_preview_command,
    &webhooks_rotate_command,
    &deliveries_list_command,
    &deliveries_show_command,
    &deliveries_resend_command,
    &deliveries_trace_command,
    &recover_command,
    &events_list_command,
    &events_erase_command,
    &feed_command,
    &replay_command,
    &import_command,
    &export_command,
    &event_types_list_command,
    &event_types_show_command,
    &event_types_put_command,
    &event_types_delete_command,
    &inbox_command,
    &inbox_check_command,
    &inbox_list_command,
    &inbox_replay_command,
    &inbox_register_command,
    NULL,
};
