/* The input is tried as every setting. Where a setting names a file, it is that file's content, so
 * that no path is ever made up. */
#include "common/process/settings.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void try_setting(enum setting setting, const char *value)
{
    const char *flags[SETTING_COUNT] = {0};
    flags[setting] = value;
    g_autoptr(GError) error = NULL;
    struct settings *settings = settings_load(UINT64_C(1) << setting, 0, flags, &error);
    if (settings)
        settings_free(settings);
    else
        g_assert_nonnull(strstr(error->message, setting_flag(setting)));
}

FUZZ
{
    int file = memfd_create("setting", 0);
    g_assert_cmpint(write(file, bytes.data, bytes.size), ==, bytes.size);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", file);
    for (int i = 0; i < SETTING_COUNT; i++) {
        /* librdkafka is slow to ask, and would load the library that a plugin property names. */
        if (i == SETTING_KAFKA_CONFIG && (!strchr(text, '=') || strstr(text, "plugin")))
            continue;
        try_setting(i, i == SETTING_KAFKA_CONFIG || i == SETTING_CA_FILE ? path : text);
    }
    close(file);
}
