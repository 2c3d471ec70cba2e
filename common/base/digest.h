#pragma once

#include "common/base/span.h"

/* SHA-256. */
struct digest {
    unsigned char bytes[32];
};

struct digest digest_of(struct span bytes);
