/* `recover` resends the unresolved events of one webhook, or of all; `replay` sends one the logged
 * events that it has not had. An event that is pending or delivered is not queued again unless that
 * is asked for, so a run that was cut short can simply be repeated. */
#include "cli/client/action.h"
#include "cli/output/print.h"
#include "cli/output/progress.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"

#include <inttypes.h>
#include <stdlib.h>

struct recovery {
    struct session *session;
    const char *path;
    json_object *period;   /* since, until, and which events */
    json_object *webhooks; /* each with accountId and webhookId, and later queued and problem */
    int64_t queued;
    int64_t failures;
};

static void add_webhook(struct recovery *recovery, const char *account, const char *id)
{
    json_object *webhook = json_object_new_object();
    json_set_text(webhook, "accountId", account);
    json_set_text(webhook, "webhookId", id);
    json_set_int(webhook, "queued", 0);
    json_set_text(webhook, "problem", NULL);
    json_object_array_add(recovery->webhooks, webhook);
}

static bool find_account_webhooks(struct recovery *recovery, const char *account, GError **error)
{
    session_act_for(recovery->session, account);
    g_autoptr(json_object) page =
        session_list(recovery->session, "/v1/webhooks", NULL, INT64_MAX, error);
    json_object *items = json_object_object_get(page, "data");
    for (size_t i = 0; page && i < json_object_array_length(items); i++)
        add_webhook(recovery, account, json_get_text(json_object_array_get_idx(items, i), "id"));
    return page != NULL;
}

static bool find_every_webhook(struct recovery *recovery, GError **error)
{
    g_autoptr(json_object) page =
        session_list(recovery->session, "/v1/accounts", NULL, INT64_MAX, error);
    if (!page)
        return false;
    json_object *items = json_object_object_get(page, "data");
    struct progress progress = {.what = "accounts read",
                                .total = (int64_t)json_object_array_length(items)};
    bool found = true;
    for (int64_t i = 0; found && i < progress.total; i++) {
        progress_show(&progress, i);
        found = find_account_webhooks(
            recovery, json_get_text(json_object_array_get_idx(items, i), "id"), error);
    }
    progress_clear(&progress);
    return found;
}

static bool recover_webhook(struct recovery *recovery, size_t index, struct progress *progress,
                            GError **error)
{
    json_object *webhook = json_object_array_get_idx(recovery->webhooks, index);
    g_autofree char *id = g_strdup(json_get_text(webhook, "webhookId"));
    g_autofree char *path = path_fill(recovery->path, &id);
    session_act_for(recovery->session, json_get_text(webhook, "accountId"));
    json_object_object_del(recovery->period, "cursor");
    int64_t before = recovery->queued;
    int64_t without_body = 0;
    for (;;) {
        g_autofree char *what =
            g_strdup_printf("deliveries queued, at webhook %zu of %zu", index + 1,
                            json_object_array_length(recovery->webhooks));
        progress->what = what;
        progress_show(progress, recovery->queued);
        progress->what = NULL;
        g_autoptr(json_object) batch =
            session_call(recovery->session, "POST", path, NULL, recovery->period, error);
        if (!batch)
            return false;
        recovery->queued += json_object_get_int64(json_object_object_get(batch, "queued"));
        json_set_int(webhook, "queued", recovery->queued - before);
        const char *cursor = json_get_text(batch, "nextCursor");
        without_body += json_object_get_int64(json_object_object_get(batch, "withoutBody"));
        if (!cursor)
            break;
        json_set_text(recovery->period, "cursor", cursor);
    }
    return without_body == 0 ||
           error_set(
               error, ERROR_INVALID,
               "%" PRId64
               " could not be resent, since the history lacks their bodies so far, or has dropped them",
               without_body);
}

/* With `go_on`, a webhook's refusal is noted and holds up no other. Being disabled is its owner's
 * choice, and no failure. */
static bool recover_webhooks(struct recovery *recovery, bool go_on, GError **error)
{
    struct progress progress = {0};
    bool going = true;
    for (size_t i = 0; going && i < json_object_array_length(recovery->webhooks); i++) {
        g_autoptr(GError) problem = NULL;
        if (recover_webhook(recovery, i, &progress, &problem))
            continue;
        json_set_text(json_object_array_get_idx(recovery->webhooks, i), "problem",
                      problem->message);
        recovery->failures += !error_is(problem, ERROR_CONFLICT);
        going = go_on && !error_is(problem, ERROR_UNAVAILABLE);
        if (!going)
            g_propagate_error(error, g_steal_pointer(&problem));
    }
    progress_clear(&progress);
    return going;
}

static void print_outcome(const struct invocation *invocation, const struct recovery *recovery)
{
    static const struct column columns[] = {{"ACCOUNT", "accountId"},
                                            {"WEBHOOK", "webhookId"},
                                            {"QUEUED", "queued"},
                                            {"PROBLEM", "problem"},
                                            {0}};
    if (invocation_option(invocation, "json")) {
        g_autoptr(json_object) outcome = json_object_new_object();
        json_set_int(outcome, "queued", recovery->queued);
        json_object_object_add(outcome, "webhooks", json_object_get(recovery->webhooks));
        print_json(outcome);
        return;
    }
    g_autoptr(json_object) notable = json_object_new_array();
    for (size_t i = 0; i < json_object_array_length(recovery->webhooks); i++) {
        json_object *webhook = json_object_array_get_idx(recovery->webhooks, i);
        if (json_get_text(webhook, "problem") ||
            json_object_get_int64(json_object_object_get(webhook, "queued")))
            json_object_array_add(notable, json_object_get(webhook));
    }
    if (invocation->operand_count == 0)
        print_rows(notable, columns, "No webhook has an unresolved event in that time.");
    printf("Queued %" PRId64 " %s.\n", recovery->queued,
           recovery->queued == 1 ? "delivery" : "deliveries");
}

static json_object *read_period(const struct invocation *invocation, GError **error)
{
    static const struct member members[] = {{"since", FORM_TIME, AS_TYPED},
                                            {"until", FORM_TIME, AS_TYPED},
                                            {"events", FORM_LIST, AS_TYPED},
                                            {"include-delivered", FORM_FLAG, AS_SWITCH},
                                            {0}};
    g_autoptr(json_object) period = members_read(invocation, members, error);
    if (!period)
        return NULL;
    if ((invocation->operand_count == 1) == (invocation_option(invocation, "all") != NULL))
        error_report(error, ERROR_INVALID, "give either a webhook or --all");
    else if (!json_get_text(period, "since"))
        error_report(error, ERROR_INVALID, "--since is required, such as --since 6h");
    else if (json_get_text(period, "until") &&
             strcmp(json_get_text(period, "until"), json_get_text(period, "since")) <= 0)
        error_report(error, ERROR_INVALID, "--until must be later than --since");
    else
        return g_steal_pointer(&period);
    return NULL;
}

static int run_batches(const struct invocation *invocation, const char *path)
{
    const struct settings *settings = invocation->settings;
    bool all = invocation->operand_count == 0;
    bool every_account = all && !settings->account && !settings->api_key;
    g_autoptr(GError) error = NULL;
    int64_t wait = DEFAULT_WAIT_MS;
    g_autoptr(json_object) period = read_period(invocation, &error);
    if (!period || !option_duration(invocation, "wait", &wait, &error))
        return usage_fail(error);
    g_autoptr(session_t) session =
        session_open(settings, every_account ? SCOPE_OPERATOR : SCOPE_ACCOUNT, &error);
    if (!session)
        return usage_fail(error);

    log_set_role(invocation->command->name);
    session_set_patience(session, wait);
    g_autoptr(json_object) webhooks = json_object_new_array();
    struct recovery recovery = {
        .session = session, .path = path, .period = period, .webhooks = webhooks};
    if (!all)
        add_webhook(&recovery, settings->account, invocation->operands[0]);
    else if (every_account ? !find_every_webhook(&recovery, &error)
                           : !find_account_webhooks(&recovery, settings->account, &error))
        return command_fail("%s", error->message);
    if (!recover_webhooks(&recovery, all, &error))
        return command_fail("%s; %" PRId64 " queued before that, and %s", error->message,
                            recovery.queued,
                            invocation_option(invocation, "include-delivered")
                                ? "running this again would repeat them"
                                : "it is safe to run this again");
    print_outcome(invocation, &recovery);
    return recovery.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_recover(const struct invocation *invocation)
{
    return run_batches(invocation, "/v1/webhooks/{}/recover");
}

const struct command recover_command = {
    .name = "recover",
    .operands = "[WEBHOOK]",
    .max_operands = 1,
    .summary = "Resends the events of a period that have no delivered or pending delivery.\n"
               "It is safe to run again.",
    .example = "hookfleet recover --all --since 2026-01-31T09:00:00Z",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"all", NULL, "every webhook of the account, or of every account if none is given"},
            {"since", "TIME", "an RFC 3339 time, or how long ago, such as 6h (required)"},
            {"until", "TIME", "the same, for the end (default: now)"},
            {"events", "LIST", "only these types or globs, between commas"},
            {"wait", "DURATION", "give up on an API that is away for this long (default: 1m)"},
            JSON_OPTION,
            {0},
        },
    .run = run_recover,
};

static int run_replay(const struct invocation *invocation)
{
    return run_batches(invocation, "/v1/webhooks/{}/replay");
}

const struct command replay_command = {
    .name = "replay",
    .operands = "WEBHOOK",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Sends a webhook the logged events of a period that it takes now, and has not had.",
    .example = "hookfleet replay \"$WEBHOOK\" --since 7d --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"since", "TIME", "an RFC 3339 time, or how long ago, such as 7d (required)"},
            {"until", "TIME", "the same, for the end (default: now)"},
            {"events", "LIST", "only these types or globs, between commas"},
            {"include-delivered", NULL, "also those that it has had"},
            {"wait", "DURATION", "give up on an API that is away for this long (default: 1m)"},
            JSON_OPTION,
            {0},
        },
    .run = run_replay,
};
