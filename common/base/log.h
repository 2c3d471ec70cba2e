/* The log, on standard error: JSON lines, or plain text on a terminal. Safe from any thread.
 * Messages may hold users' text, which is escaped here. They must never hold a secret. */
#pragma once

#include <glib.h>

enum log_level {
    LOG_DEBUG,
    LOG_INFO,
    LOG_WARN,
    LOG_ERROR
};

/* Call before any thread starts. */
void log_set_level(enum log_level least);

/* Names the role in this thread's lines. `role` must outlive the thread. */
void log_set_role(const char *role);
const char *log_role(void);

void log_write(enum log_level level, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define log_debug(...) log_write(LOG_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
#define log_warn(...) log_write(LOG_WARN, __VA_ARGS__)
#define log_error(...) log_write(LOG_ERROR, __VA_ARGS__)

/* For faults that can strike once per record: each call site warns at most every five seconds. */
#define log_warn_sparingly(...) \
    do { \
        static _Thread_local gint64 quiet_until; \
        if (g_get_monotonic_time() >= quiet_until) { \
            quiet_until = g_get_monotonic_time() + 5 * G_TIME_SPAN_SECOND; \
            log_warn(__VA_ARGS__); \
        } \
    } while (0)
