#include "common/kafka/reading/position.h"

#include <inttypes.h>

#define DIGIT_ZERO '!'

int64_t position_diverges_at(struct position read_to, struct sighting sighting)
{
    if (sighting.first_newer >= 0 && sighting.first_newer < read_to.landmark.offset)
        return sighting.first_newer;
    /* Past the landmark, nothing tells what is left from what has been appended since. */
    if (sighting.end < read_to.offset)
        return MIN(sighting.end, read_to.landmark.offset);
    return OFFSET_NONE;
}

bool landmark_is_broken_by(struct landmark landmark, int64_t offset, int64_t time)
{
    return offset < landmark.offset && time > landmark.time;
}

struct landmark landmark_below(struct landmark landmark, int64_t offset)
{
    return offset > 0 ? (struct landmark){MIN(landmark.offset, offset), landmark.time}
                      : (struct landmark){0};
}

static void shift_digits(char *text, char zero, char new_zero)
{
    for (; *text; text++) {
        if (*text >= zero && *text <= zero + 9)
            *text = (char)(*text - zero + new_zero);
    }
}

char *landmark_append(const char *metadata, struct landmark landmark)
{
    if (landmark.offset <= 0)
        return g_strdup(metadata);
    char text[LANDMARK_MAX_TEXT + 1];
    g_snprintf(text, sizeof text, ",%" PRId64 ".%" PRId64, landmark.offset, landmark.time);
    shift_digits(text, '0', DIGIT_ZERO);
    return g_strconcat(metadata, text, NULL);
}

static bool read_number(const char *text, int64_t *number)
{
    return g_ascii_string_to_signed(text, 10, 1, INT64_MAX - 1, number, NULL);
}

struct landmark landmark_find(struct span metadata)
{
    g_autofree char *text = g_strndup(metadata.data, metadata.size);
    char *comma = text ? strrchr(text, ',') : NULL;
    char *dot = comma ? strchr(comma, '.') : NULL;
    if (!dot)
        return (struct landmark){0};
    shift_digits(comma, DIGIT_ZERO, '0');
    *dot = '\0';
    struct landmark landmark;
    return read_number(comma + 1, &landmark.offset) && read_number(dot + 1, &landmark.time)
               ? landmark
               : (struct landmark){0};
}
