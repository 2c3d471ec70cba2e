/* Finds the command that the arguments name. */
#include "cli/command.h"

#include <curl/curl.h>
#include <errno.h>
#include <librdkafka/rdkafka.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdlib.h>

/* jemalloc's settings. By default it holds freed memory for longer, and in more pools the more
 * cores there are. */
const char *const malloc_conf = "narenas:1,dirty_decay_ms:2000,oversize_threshold:0";

/* How many of the leading arguments spell the command's name; 0 if they do not. */
static int words_matched(const struct command *command, int argc, char **argv)
{
    g_auto(GStrv) words = g_strsplit(command->name, " ", -1);
    int count = 0;
    for (; words[count]; count++) {
        if (count + 1 >= argc || strcmp(words[count], argv[count + 1]) != 0)
            return 0;
    }
    return count;
}

static bool is_in_group(const struct command *command, const char *group)
{
    return g_str_has_prefix(command->name, group) && command->name[strlen(group)] == ' ';
}

static bool is_group(const char *word)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (is_in_group(*command, word))
            return true;
    }
    return false;
}

/* Lists the commands that start with `group`, or all if it is NULL. */
static void print_commands(const char *group, FILE *out)
{
    const char *example = NULL;
    fputs("Usage: hookfleet COMMAND [OPTION...]\n\nCommands:\n", out);
    for (const struct command *const *each = commands; *each; each++) {
        const struct command *command = *each;
        if (group && !is_in_group(command, group))
            continue;
        fprintf(out, "  %-24s%.*s\n", command->name, (int)strcspn(command->summary, "\n"),
                command->summary);
        example = example ? example : command->example;
    }
    fprintf(out, "\nExample:\n  %s\n\n`hookfleet COMMAND --help` tells more.\n",
            example ? example : "");
}

static int answer_without_command(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        printf("hookfleet %s (librdkafka %s, libcurl %s)\n", HOOKFLEET_VERSION,
               rd_kafka_version_str(), curl_version_info(CURLVERSION_NOW)->version);
        return EXIT_SUCCESS;
    }
    const char *group = argc > 1 && is_group(argv[1]) ? argv[1] : NULL;
    const char *word = argc > 1 ? argv[group ? 2 : 1] : NULL;
    if (word && g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
        print_commands(group, stdout);
        return EXIT_SUCCESS;
    }
    if (word)
        command_fail("there is no command \"%.*s\"", (int)strcspn(word, "="), word);
    print_commands(group, stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    const struct command *chosen = NULL;
    int longest = 0;
    for (const struct command *const *command = commands; *command; command++) {
        int words = words_matched(*command, argc, argv);
        if (words > longest) {
            chosen = *command;
            longest = words;
        }
    }
    if (!chosen)
        return answer_without_command(argc, argv);

    signal(SIGPIPE, SIG_IGN);
    /* OpenSSL's clean-up at exit would race with pooled threads that are still winding down. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return command_fail("libcurl could not start");
    int status = command_run(chosen, argc - longest, argv + longest);
    curl_global_cleanup();
    /* A reader that has gone, as `head` does, is no fault. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        return command_fail("the output could not be written");
    return status;
}
