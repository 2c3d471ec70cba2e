/* `export`: every account and webhook, in the form that `import` reads. Nothing is written until
 * all has been read, since importing half a file with --prune would delete the other half. */
#include "cli/client/session.h"
#include "cli/options.h"
#include "cli/output/print.h"
#include "cli/output/progress.h"
#include "cli/transfer/cells.h"
#include "cli/transfer/headings.h"
#include "cli/transfer/sources.h"
#include "cli/transfer/stored_secrets.h"
#include "common/base/clock.h"

#include <csv.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define USES_SECRETS (USES(DATABASE_URL) | USES(SECRET_KEY))

struct exported_account {
    json_object *shown;
    GQueue lines; /* of its webhooks, oldest first */
};

struct export
{
    const struct settings *settings;
    bool is_csv;
    struct db *db;   /* NULL without --secrets */
    GTree *accounts; /* by id */
    struct progress progress;
    int64_t count;
    GString *text;
};

static void account_free(struct exported_account *account)
{
    json_object_put(account->shown);
    g_queue_clear_full(&account->lines, g_free);
    g_free(account);
}

static bool is_exported(const struct export *export, const struct heading *heading)
{
    return export->db || !heading->field || !(heading->field->traits & FIELD_WRITE_ONLY);
}

/* A webhook without a uid goes by its id, which finds it just as well. */
static json_object *value_under(const struct heading *heading, json_object *account,
                                json_object *webhook)
{
    json_object *owner = heading->is_of_account ? account : webhook;
    json_object *value =
        heading->field ? json_object_object_get(owner, heading->field->name) : NULL;
    bool is_name = !heading->field || strcmp(heading->name, "uid") == 0;
    return value || !is_name ? value : json_object_object_get(owner, "id");
}

static void append_cell(GString *line, const char *text)
{
    g_autofree char *guarded = cell_guard(text);
    size_t size = strlen(guarded);
    size_t start = line->len;
    if (!strpbrk(guarded, ",;| \"\t\r\n")) {
        g_string_append(line, guarded);
        return;
    }
    g_string_set_size(line, start + csv_write(NULL, 0, guarded, size));
    csv_write(line->str + start, line->len - start, guarded, size);
}

/* The header if `account` is NULL, and the account alone if `webhook` is. The caller frees it. */
static char *line_of(const struct export *export, json_object *account, json_object *webhook)
{
    g_autoptr(json_object) object = json_object_new_object();
    GString *line = g_string_new(NULL);
    for (const struct heading *heading = headings_all(); heading->name; heading++) {
        if (!is_exported(export, heading))
            continue;
        json_object *value = value_under(heading, account, webhook);
        if (export->is_csv) {
            g_autofree char *cell =
                cell_format(heading->field ? heading->field->type->form : FORM_TEXT, value);
            append_cell(g_string_append(line, heading->field ? "," : ""),
                        account ? cell : heading->name);
        } else if (webhook || heading->is_of_account) {
            json_object_object_add(object, heading->name, json_object_get(value));
        }
    }
    return g_string_free(g_string_append(line, export->is_csv ? "" : json_text(object)), FALSE);
}

static bool add_account(void *context, json_object *shown, GError **error G_GNUC_UNUSED)
{
    struct export *export = context;
    struct exported_account *account = g_new0(struct exported_account, 1);
    account->shown = json_object_get(shown);
    g_tree_replace(export->accounts, (char *)json_get_text(shown, "id"), account);
    return true;
}

static bool add_webhook(void *context, json_object *shown, GError **error)
{
    struct export *export = context;
    struct exported_account *account =
        g_tree_lookup(export->accounts, json_get_text(shown, "accountId"));
    if (!account) /* it was made after the export began */
        return true;
    if (export->db && !stored_secrets_reveal(export->db, export->settings->vault, shown, error))
        return false;
    g_queue_push_head(&account->lines, line_of(export, account->shown, shown));
    progress_show(&export->progress, ++export->count);
    return true;
}

static void add_line(void *line, void *text)
{
    g_string_append_c(g_string_append(text, line), '\n');
}

static gboolean add_lines(void *id G_GNUC_UNUSED, void *value, void *context)
{
    struct export *export = context;
    struct exported_account *account = value;
    if (g_queue_is_empty(&account->lines))
        g_queue_push_head(&account->lines, line_of(export, account->shown, NULL));
    g_queue_foreach(&account->lines, add_line, export->text);
    return FALSE;
}

static int write_out(const char *path, GString *text)
{
    g_autoptr(GError) error = NULL;
    if (path)
        return g_file_set_contents_full(path, text->str, (gssize)text->len,
                                        G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error)
                   ? EXIT_SUCCESS
                   : command_fail("%s", error->message);
    if (isatty(STDOUT_FILENO)) {
        g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
        for (char **line = lines; *line && line[1]; line++)
            print_line("%s", *line);
    } else if (fputs(text->str, stdout) == EOF || fflush(stdout) == EOF) {
        return command_fail("cannot write the export: %s", g_strerror(errno));
    }
    return EXIT_SUCCESS;
}

static bool read_format(const struct invocation *invocation, const char *path, bool *is_csv,
                        GError **error)
{
    const char *format = invocation_option(invocation, "format");
    *is_csv = format ? strcmp(format, "csv") == 0 : !(path && json_source_is_named(path));
    return !format || *is_csv || strcmp(format, "jsonl") == 0 ||
           error_set(error, ERROR_INVALID, "--format: must be csv or jsonl");
}

static int compare_ids(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static int run_export(const struct invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    const struct settings *settings = invocation->settings;
    const char *path = invocation->operand_count && strcmp(invocation->operands[0], "-") != 0
                           ? invocation->operands[0]
                           : NULL;
    g_autoptr(db_t) db =
        invocation_option(invocation, "secrets") ? db_new(settings->database_url, MINUTE_MS) : NULL;
    g_autoptr(GTree) accounts =
        g_tree_new_full(compare_ids, NULL, NULL, (GDestroyNotify)account_free);
    g_autoptr(GString) text = g_string_new(NULL);
    struct export export = {.settings = settings,
                            .db = db,
                            .accounts = accounts,
                            .progress.what = "webhooks read",
                            .text = text};
    g_autoptr(session_t) session = session_open(settings, SCOPE_OPERATOR, &error);
    if (!session || !read_format(invocation, path, &export.is_csv, &error))
        return usage_fail(error);

    bool is_read = session_visit(session, "/v1/accounts", add_account, &export, &error) &&
                   session_visit(session, "/v1/webhooks", add_webhook, &export, &error);
    progress_clear(&export.progress);
    if (!is_read)
        return command_fail("%s", error->message);
    g_autofree char *header = export.is_csv ? line_of(&export, NULL, NULL) : NULL;
    if (header)
        add_line(header, text);
    g_tree_foreach(accounts, add_lines, &export);
    return write_out(path, text);
}

static setting_set needless_without_secrets(const struct invocation *invocation)
{
    return invocation_option(invocation, "secrets") ? 0 : USES_SECRETS;
}

const struct command export_command = {
    .name = "export",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Writes every account and webhook as CSV or JSON Lines, for `import` to read.\n"
               "Without a FILE, it writes to standard output.",
    .example = "hookfleet export webhooks.csv",
    .settings = USES_API | USES_SECRETS,
    .needless = needless_without_secrets,
    .options =
        (const struct command_option[]){
            {"format", "csv|jsonl", "by default jsonl if the file's name says so, and else csv"},
            {"secrets", NULL, "include secrets; only this needs the database and its key"},
            {0},
        },
    .run = run_export,
};
