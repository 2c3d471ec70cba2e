/* What is known of each common sender, so that a source need only name it. */
#pragma once

#include "inbox/config/source.h"

struct preset {
    const char *name;
    const char *keys; /* of a source, as a JSON object with ' for " */
    enum dialect dialect;
    const char *second_type_pointer; /* for a body with no type at the first; may be NULL */
    size_t max_body;                 /* the most that the sender sends; 0 if it does not say */
};

/* Ends with an entry whose name is NULL. */
extern const struct preset presets[];
