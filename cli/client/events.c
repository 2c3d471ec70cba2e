/* `events list` and `feed`: the event log. */
#include "cli/client/action.h"
#include "cli/output/print.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/process/process.h"

#include <errno.h>
#include <stdlib.h>

#define POLL_MS SECOND_MS
#define PAGE_ITEMS 100

static int run_list(const struct invocation *invocation)
{
    static const struct member members[] = {{"event", FORM_TEXT, AS_TYPED},
                                            {"event-id", FORM_TEXT, AS_TYPED},
                                            {"since", FORM_TIME, AS_TYPED},
                                            {"until", FORM_TIME, AS_TYPED},
                                            {0}};
    static const struct column columns[] = {
        {"CREATED", "createdAt"}, {"EVENT", "type"}, {"EVENT ID", "id"}, {0}};
    return action_run(invocation, &(struct action){SCOPE_ACCOUNT, "GET", "/v1/events",
                                                   .members = members, .columns = columns});
}

const struct command events_list_command = {
    .name = "events list",
    .summary = "Lists an account's events, newest first, whether or not a webhook took them.",
    .example = "hookfleet events list --event invoice.paid --since 2h --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"event", "TYPE", "only events of this type, which may be a glob"},
            {"event-id", "ID", "only this event"},
            {"since", "TIME", "an RFC 3339 time, or how long ago, such as 2h"},
            {"until", "TIME", "the same, for the end"},
            LIMIT_OPTIONS,
            JSON_OPTION,
            {0},
        },
    .run = run_list,
};

static json_object *read_query(const struct invocation *invocation, GError **error)
{
    static const struct member members[] = {{"events", FORM_TEXT, AS_TYPED},
                                            {"since", FORM_TIME, AS_TYPED},
                                            {"cursor", FORM_TEXT, AS_TYPED},
                                            {0}};
    g_autoptr(json_object) query = members_read(invocation, members, error);
    const char *path = invocation_option(invocation, "cursor-file");
    if (query && path && !json_get_text(query, "cursor") && g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *cursor = text_read_file(path, error);
        if (!cursor)
            return NULL;
        if (*g_strstrip(cursor))
            json_set_text(query, "cursor", cursor);
    }
    if (query)
        json_set_int(query, "limit", PAGE_ITEMS);
    return g_steal_pointer(&query);
}

/* The cursor is kept only once its page is out, so a crash can repeat events but lose none. */
static bool pass_on(json_object *page, const char *cursor_path, GError **error)
{
    json_object *items = json_object_object_get(page, "data");
    const char *cursor = json_get_text(page, "nextCursor");
    if (!cursor || !json_object_is_type(items, json_type_array))
        return error_set(error, ERROR_INVALID, "the answer is not a page of the feed");
    for (size_t i = 0; i < json_object_array_length(items); i++)
        print_json(json_object_array_get_idx(items, i));
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_set(error, ERROR_INVALID, "cannot write the events: %s", g_strerror(errno));
    return !cursor_path || g_file_set_contents(cursor_path, cursor, -1, error);
}

static bool read_feed(struct session *session, const struct invocation *invocation,
                      json_object *query, GError **error)
{
    bool follows = invocation_option(invocation, "follow") != NULL;
    for (bool going = true; going;) {
        g_autoptr(json_object) page = session_call(session, "GET", "/v1/feed", query, NULL, error);
        if (!page || !pass_on(page, invocation_option(invocation, "cursor-file"), error))
            return false;
        json_set_text(query, "cursor", json_get_text(page, "nextCursor"));
        going = json_object_get_boolean(json_object_object_get(page, "hasMore"))
                    ? !process_stopping()
                    : follows && process_sleep(POLL_MS);
    }
    return true;
}

static int run_feed(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    int64_t wait = DEFAULT_WAIT_MS;
    g_autoptr(json_object) query = read_query(invocation, &error);
    if (!query || !option_duration(invocation, "wait", &wait, &error))
        return usage_fail(error);
    g_autoptr(session_t) session = session_open(invocation->settings, SCOPE_ACCOUNT, &error);
    if (!session)
        return usage_fail(error);

    log_set_role("feed");
    process_catch_signals();
    session_set_patience(session, wait);
    int status = read_feed(session, invocation, query, &error) ? EXIT_SUCCESS
                                                               : command_fail("%s", error->message);
    if (status == EXIT_SUCCESS && !invocation_option(invocation, "cursor-file"))
        fprintf(stderr, "To go on from here: --cursor %s\n", json_get_text(query, "cursor"));
    return status;
}

const struct command feed_command = {
    .name = "feed",
    .summary = "Prints an account's events with their payloads, oldest first, as JSON Lines.",
    .example = "hookfleet feed --follow --cursor-file feed.cursor --account acme",
    .settings = USES_API_AS_ACCOUNT,
    .optional = USES(ADMIN_TOKEN),
    .options =
        (const struct command_option[]){
            {"follow", NULL, "go on printing events as they arrive"},
            {"events", "LIST", "only these types or globs, between commas"},
            {"since", "TIME", "an RFC 3339 time, or how long ago (default: the oldest event)"},
            {"cursor", "CURSOR", "go on from where an earlier run ended"},
            {"cursor-file", "FILE", "keep the cursor in this file, and go on from it"},
            {"wait", "DURATION", "give up on an API that is away for this long (default: 1m)"},
            {0},
        },
    .run = run_feed,
};
