#include "common/base/log.h"

#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/text.h"

#include <stdio.h>
#include <unistd.h>

static const char *const level_names[] = {"debug", "info", "warn", "error"};
static enum log_level least_level = LOG_INFO;
static _Thread_local const char *thread_role = "hookfleet";

void log_set_level(enum log_level least)
{
    least_level = least;
}

void log_set_role(const char *role)
{
    thread_role = role;
}

const char *log_role(void)
{
    return thread_role;
}

static char *line_as_text(enum log_level level, const char *message)
{
    g_autofree char *printable = text_printable(span_of_text(message));
    return g_strdup_printf("%s %-5s %-10s %s\n", time_format(clock_now()).text, level_names[level],
                           thread_role, printable);
}

static char *line_as_json(enum log_level level, const char *message)
{
    g_autoptr(json_object) line = json_object_new_object();
    json_set_time(line, "time", clock_now());
    json_set_text(line, "level", level_names[level]);
    json_set_text(line, "role", thread_role);
    json_set_text(line, "msg", message);
    return g_strconcat(json_text(line), "\n", NULL);
}

void log_write(enum log_level level, const char *format, ...)
{
    if (level < least_level)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *line =
        isatty(STDERR_FILENO) ? line_as_text(level, message) : line_as_json(level, message);
    fputs(line, stderr);
}
