#include "cli/client/action.h"

#include "cli/output/print.h"
#include "common/base/clock.h"

#include <stdlib.h>

#define NOTABLE_TRAIL_MS (30 * SECOND_MS)

static json_object *perform(struct session *session, const struct invocation *invocation,
                            const struct action *action, json_object *members, int64_t limit,
                            GError **error)
{
    g_autofree char *path = path_fill(action->path, invocation->operands);
    if (invocation->command->operand_member)
        json_object_object_add(members, invocation->command->operand_member,
                               json_object_new_string(invocation->operands[0]));
    if (action->columns)
        return session_list(session, path, members, limit, error);
    bool has_body = *action->method == 'P';
    return session_call(session, action->method, path, has_body ? NULL : members,
                        has_body ? members : NULL, error);
}

static void note_what_is_missing(json_object *page)
{
    const char *as_of_text = json_get_text(page, "historyAsOf");
    int64_t as_of = 0;
    if (as_of_text && time_parse(as_of_text, &as_of, NULL) &&
        clock_now() - as_of > NOTABLE_TRAIL_MS)
        fprintf(stderr, "History is complete only up to %s.\n", time_format(as_of).text);
    if (json_get_text(page, "nextCursor"))
        fputs("There are older ones; see --limit and --all.\n", stderr);
}

static int print_answer(const struct invocation *invocation, const struct action *action,
                        json_object *answer)
{
    int status = EXIT_SUCCESS;
    if (invocation_option(invocation, "json")) {
        print_json(answer);
        return status;
    }
    if (action->print)
        status = action->print(invocation, answer);
    else if (action->columns)
        print_rows(json_object_object_get(answer, "data"), action->columns, "None.");
    else
        print_members(answer);
    fflush(stdout);
    if (action->columns)
        note_what_is_missing(answer);
    if (action->note)
        fprintf(stderr, "%s\n", action->note);
    return status;
}

int action_run(const struct invocation *invocation, const struct action *action)
{
    g_autoptr(GError) error = NULL;
    int64_t limit = 0;
    g_autoptr(json_object) members = members_read(invocation, action->members, &error);
    if (!members || !option_limit(invocation, &limit, &error))
        return usage_fail(error);
    if (strcmp(action->method, "PATCH") == 0 && json_object_object_length(members) == 0) {
        command_fail("no option says what to change; --help lists them");
        return EXIT_USAGE;
    }
    g_autoptr(session_t) session = session_open(invocation->settings, action->scope, &error);
    if (!session)
        return usage_fail(error);
    g_autoptr(json_object) answer = perform(session, invocation, action, members, limit, &error);
    return answer ? print_answer(invocation, action, answer) : command_fail("%s", error->message);
}
