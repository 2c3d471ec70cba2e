/* Bytes that must stay secret. Each result is wiped when the caller frees it. */
#pragma once

#include "common/base/span.h"

#include <stdint.h>

/* `size` bytes, to be filled through `*bytes`. */
GBytes *key_new(size_t size, uint8_t **bytes);

/* Reads base64, padded or not. NULL for anything else, empty text included. */
GBytes *key_from_base64(const char *text);

void key_fill_random(uint8_t *bytes, size_t size);

/* For OpenSSL calls that no input can make fail: ends the process unless `result` is 1. */
void crypto_require(int result);
