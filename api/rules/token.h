/* Bearer tokens. Only their hashes are stored. */
#pragma once

#include "common/base/digest.h"

#define TOKEN_SCOPED_PREFIX "hft_"
#define TOKEN_KEY_PREFIX "hfk_"
#define TOKEN_LINK_PREFIX "hfc_"

/* The prefix and 192 random bits. The caller frees it. */
char *token_generate(const char *prefix);

/* The last few characters of such a token, which tell it from others. */
const char *token_hint(const char *token);

/* The token in an Authorization header; NULL if there is no header or it has another scheme. */
const char *token_of_header(const char *authorization);

/* In constant time. */
bool token_equal(const char *a, const char *b);
