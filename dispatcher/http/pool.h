/* Runs libcurl transfers on the event loop, and keeps their connections alive.
 *
 * Much of libcurl's work for a request grows with the number of transfers and connections in its
 * multi handle. So transfers are spread over many by a hash, and one that is crowded, as by a
 * hanging endpoint, passes new transfers to the next. */
#pragma once

#include "common/http/wire.h"
#include "common/process/loop.h"

#include <curl/curl.h>
#include <stdbool.h>

struct pool;

/* `ended` gets the CURLOPT_PRIVATE of a transfer that has ended and left the pool. It may add
 * transfers. It is called from the loop, or from pool_flush(). `wire` must outlive the pool. */
struct pool *pool_new(uv_loop_t *loop, struct wire *wire,
                      void (*ended)(void *transfer, CURLcode code));

/* No transfer may be left. */
void pool_free(struct pool *pool);

/* `hash` is the same for transfers that can share connections. Returns the place that pool_cancel()
 * needs. The transfer starts at the next pool_flush(). */
unsigned pool_add(struct pool *pool, CURL *easy, unsigned hash);
void pool_cancel(struct pool *pool, CURL *easy, unsigned place);
void pool_flush(struct pool *pool);

/* Microseconds spent in libcurl so far. */
int64_t pool_work_us(const struct pool *pool);
