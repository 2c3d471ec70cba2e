/* Keeps what a request held in secret out of the part of its answer that is stored. No I/O.
 *
 * Any 8 bytes in a row of a secret are masked, in either case and in each reading that spelling.h
 * knows. So it does not matter where the answer cuts or wraps it. A secret of 4 to 7 bytes is
 * masked only whole. A shorter one is not, since that would blot out ordinary words and numbers. */
#pragma once

#include "common/rules/url.h"

#define MASK_MAX_SNIPPET 1024

/* A secret that starts within a snippet is recognised by what follows, this far. */
#define MASK_LOOKAHEAD 512

typedef struct mask mask_t;
struct mask *mask_new(void);
void mask_free(struct mask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mask_t, mask_free)

void mask_add(struct mask *mask, const char *secret);
void mask_add_header(struct mask *mask, const char *name, const char *value);
void mask_add_url(struct mask *mask, const struct url *url);

/* Whether a Content-Encoding, which may be NULL, compresses the answer. Then keep none of it. */
bool mask_is_blind_to(const char *encoding);

/* Overwrites the secrets in `answer` with asterisks, as far as a snippet and its lookahead go. */
void mask_blot(const struct mask *mask, GString *answer);

/* The same, and then cuts it to `size` bytes. */
void mask_snippet(const struct mask *mask, GString *answer, size_t size);
