/* `import`: accounts and webhooks from a file or from Svix. A source fills a plan, the API checks
 * all of it, and only then is it applied. Applying it again changes nothing, so a run that was cut
 * short is finished by running it again. */
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/output/table.h"
#include "cli/servers/waiting.h"
#include "cli/transfer/headings.h"
#include "cli/transfer/passes.h"
#include "cli/transfer/sources.h"
#include "common/json/document.h"

#include <inttypes.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK 0xfeff
#define TOKEN_VARIABLE "SVIX_AUTH_TOKEN"

static bool read_overrides(const char *text, json_object **overrides, GError **error)
{
    if (!text)
        return true;
    *overrides = json_document_of(text);
    if (!json_object_is_type(*overrides, json_type_object))
        return error_set(error, ERROR_INVALID, "--set: must be a JSON object");
    json_object_iter member;
    json_object_object_foreachC(*overrides, member)
    {
        const struct heading *heading = heading_named(member.key);
        if (!heading || heading->is_of_account || strcmp(heading->name, member.key) != 0)
            return error_set(error, ERROR_INVALID, "--set: %s is not a field of a webhook",
                             member.key);
    }
    return true;
}

static bool read_token(const struct invocation *invocation, char **token, GError **error)
{
    if (!invocation_option(invocation, "from-svix") == (invocation->operand_count == 0))
        return error_set(error, ERROR_INVALID, "give either a FILE or --from-svix");
    if (invocation->operand_count)
        return true;
    if (!option_secret(invocation, "svix-token", token, error))
        return false;
    if (!*token)
        *token = g_strdup(g_getenv(TOKEN_VARIABLE));
    return (*token && **token) ||
           error_set(error, ERROR_INVALID,
                     "--from-svix needs " TOKEN_VARIABLE " or --svix-token-file");
}

/* The file in UTF-8, without its byte order mark. The caller frees it. */
static char *read_text(const char *path, const char *encoding, GError **error)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(strcmp(path, "-") == 0 ? "/dev/stdin" : path, &bytes, &size, error))
        return NULL;
    g_autofree char *text = g_convert(bytes, (gssize)size, "utf-8", encoding, NULL, &size, NULL);
    if (text && g_utf8_validate_len(text, size, NULL))
        return g_strdup(g_utf8_get_char(text) == BYTE_ORDER_MARK ? g_utf8_next_char(text) : text);
    error_report(error, ERROR_INVALID,
                 "%s is not %s text: save it as CSV in UTF-8, or give its --encoding", path,
                 encoding);
    return NULL;
}

static bool read_file(const struct invocation *invocation, struct plan *plan, GError **error)
{
    const char *path = invocation->operands[0];
    const char *encoding = invocation_option(invocation, "encoding");
    g_autofree char *text = read_text(path, encoding ? encoding : "UTF-8", error);
    if (!text)
        return false;
    bool is_json = json_source_is_named(path) ||
                   g_regex_match_simple("^\\s*(\\{|\\[\\s*[{\\]])", text, G_REGEX_RAW, 0);
    if ((is_json ? json_source_read : csv_source_read)(text, plan, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static json_object *show_tally(const struct tally *tally)
{
    json_object *shown = json_object_new_object();
    json_set_int(shown, "created", tally->created);
    json_set_int(shown, "changed", tally->changed);
    json_set_int(shown, "unchanged", tally->unchanged);
    json_set_int(shown, "deleted", tally->deleted);
    return shown;
}

static void print_report(const struct pass *pass)
{
    static const struct column columns[] = {{"ACTION", "action"},
                                            {"ACCOUNT", "account"},
                                            {"WEBHOOK", "webhook"},
                                            {"FIELDS", "fields"},
                                            {0}};
    if (pass->changes)
        print_rows(pass->changes, columns, "Nothing would change.");
    print_line("Accounts: %" PRId64 " created, %" PRId64 " changed, %" PRId64 " unchanged.",
               pass->accounts.created, pass->accounts.changed, pass->accounts.unchanged);
    print_line("Webhooks: %" PRId64 " created, %" PRId64 " changed, %" PRId64 " unchanged, %" PRId64
               " deleted.",
               pass->webhooks.created, pass->webhooks.changed, pass->webhooks.unchanged,
               pass->webhooks.deleted);
    fflush(stdout);
    if (pass->is_dry)
        fputs("This was a dry run: nothing was changed.\n", stderr);
}

static int report(const struct invocation *invocation, const struct pass *pass)
{
    if (invocation_option(invocation, "json")) {
        g_autoptr(json_object) shown = json_object_new_object();
        json_object_object_add(shown, "accounts", show_tally(&pass->accounts));
        json_object_object_add(shown, "webhooks", show_tally(&pass->webhooks));
        if (pass->changes)
            json_object_object_add(shown, "changes", json_object_get(pass->changes));
        print_json(shown);
    } else {
        print_report(pass);
    }
    if (pass->secrets_kept)
        fprintf(stderr,
                "Stored secrets that differ were kept: %" PRId64
                ". --overwrite-secrets replaces them.\n",
                pass->secrets_kept);
    return EXIT_SUCCESS;
}

static void print_mistakes(struct plan *plan)
{
    g_auto(GStrv) mistakes = plan_mistakes(plan);
    for (char **mistake = mistakes; *mistake; mistake++)
        command_fail("%s", *mistake);
}

static int check_and_apply(const struct invocation *invocation, struct session *session,
                           struct plan *plan)
{
    g_autoptr(GError) error = NULL;
    bool is_dry = invocation_option(invocation, "dry-run");
    g_autoptr(json_object) changes = is_dry ? json_object_new_array() : NULL;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct pass start = {.session = session,
                               .plan = plan,
                               .overwrites_secrets =
                                   invocation_option(invocation, "overwrite-secrets"),
                               .changes = changes,
                               .named = named};
    struct pass pass = start;
    pass.is_dry = true;
    if (!pass_match_urls(&pass, &error) || !pass_send(&pass, &error) || plan->mistakes->len) {
        print_mistakes(plan);
        return command_fail("%s; nothing was changed",
                            error ? error->message : "the import has mistakes");
    }
    if (!is_dry) {
        pass = start;
        g_hash_table_remove_all(named);
        session_set_patience(session, DEFAULT_WAIT_MS);
    }
    if ((is_dry || pass_send(&pass, &error)) &&
        (!invocation_option(invocation, "prune") || pass_prune(&pass, &error)))
        return report(invocation, &pass);
    print_mistakes(plan);
    return command_fail("%s; run the import again to finish it", error->message);
}

static int run_import(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) overrides = NULL;
    g_autofree char *token = NULL;
    if (!read_overrides(invocation_option(invocation, "set"), &overrides, &error) ||
        !read_token(invocation, &token, &error))
        return usage_fail(error);
    g_autoptr(session_t) session = session_open(invocation->settings, SCOPE_OPERATOR, &error);
    if (!session)
        return usage_fail(error);

    g_autoptr(plan_t) plan = plan_new(g_steal_pointer(&overrides));
    plan->ignored = invocation_option(invocation, "ignore");
    if (!(token ? svix_source_read(invocation->settings, invocation_option(invocation, "from-svix"),
                                   token, plan, &error)
                : read_file(invocation, plan, &error))) {
        print_mistakes(plan);
        return command_fail("%s; nothing was changed", error->message);
    }
    plan_finish(plan);
    return check_and_apply(invocation, session, plan);
}

const struct command import_command = {
    .name = "import",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary =
        "Creates and updates accounts and webhooks from CSV, JSON Lines or Svix.\n"
        "The columns are account, a webhook's fields, such as uid and url, and an account's\n"
        "as accountName and so on; `hookfleet fields` lists them. A FILE of - is standard\n"
        "input. It checks everything first, and is safe to run again.",
    .example = "hookfleet import webhooks.csv --dry-run",
    .settings = USES_API,
    .options =
        (const struct command_option[]){
            {"dry-run", NULL, "show the changes, and make none"},
            {"prune", NULL,
             "delete the named accounts' webhooks that have a uid which is not named"},
            {"overwrite-secrets", NULL, "set secrets on webhooks that exist, too"},
            {"set", "JSON", "fields for every webhook, such as {\"enabled\": false}"},
            {"ignore", "LIST", "columns to pass over, with commas between"},
            {"encoding", "NAME", "the file's, such as windows-1252 or utf-16 (default: utf-8)"},
            {"from-svix", "URL", "read this Svix server in place of a file"},
            {"svix-token", "TOKEN", "its token (default: the variable " TOKEN_VARIABLE ")"},
            {"svix-token-file", "FILE", "the same, from a file"},
            JSON_OPTION,
            {0},
        },
    .run = run_import,
};
