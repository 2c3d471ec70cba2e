#include "common/rules/notice.h"

#include "common/rules/event.h"

#define ID_PREFIX "notice_"
#define ABOUT "_about_"

char *notice_id(const struct uuid *notice, const struct uuid *webhook)
{
    return g_strconcat(ID_PREFIX, uuid_format(notice).text, webhook ? ABOUT : "",
                       webhook ? uuid_format(webhook).text : "", NULL);
}

bool notice_is(const char *id, const char *type)
{
    return strncmp(id, ID_PREFIX, strlen(ID_PREFIX)) == 0 &&
           g_str_has_prefix(type, NOTICE_TYPE_PREFIX);
}

bool notice_is_kept_from(const struct webhook *webhook, const char *id, const char *type)
{
    const char *about = notice_is(id, type) ? strstr(id, ABOUT) : NULL;
    if (!about)
        return false;
    for (char **pattern = webhook->events; pattern && *pattern; pattern++) {
        if (g_str_has_prefix(*pattern, NOTICE_PATTERN_PREFIX) && event_type_matches(*pattern, type))
            return strcmp(about + strlen(ABOUT), uuid_format(&webhook->id).text) == 0;
    }
    return true;
}
