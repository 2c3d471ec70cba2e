/* `inbox register`: makes subjects known before their first event. */
#include "cli/inbox/choice.h"
#include "cli/output/print.h"
#include "common/base/text.h"

#include <stdlib.h>

static int run_register(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    for (int i = 0; i < invocation->operand_count; i++) {
        if (!name_check(i ? "a subject" : "the source", span_of_text(invocation->operands[i]),
                        &error))
            return usage_fail(error);
    }
    g_auto(inbox_choice_t) choice = inbox_choice_new(invocation);
    if (!inbox_check_schema(choice.db, &error) ||
        !db_execute(choice.db, &error,
                    "SELECT inbox.register_subject(($1::text[])[1], unnest($1[2:]))",
                    db_array_param(&choice.ids)))
        return command_fail("%s", error->message);
    int count = invocation->operand_count - 1;
    print_line("Registered %d subject%s.", count, count == 1 ? "" : "s");
    return EXIT_SUCCESS;
}

const struct command inbox_register_command = {
    .name = "inbox register",
    .operands = "SOURCE SUBJECT...",
    .min_operands = 2,
    .max_operands = G_MAXINT,
    .summary = "Makes subjects known to the inbox ahead of any event.\n"
               "Reconciliation then finds them even if all their events are lost.",
    .example = "hookfleet inbox register signdocs tx_1042",
    .settings = USES(DATABASE_URL),
    .run = run_register,
};
