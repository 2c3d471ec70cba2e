/* The producer's second consumer of the events topic, which routes to ordered webhooks alone. It
 * commits their rows together with its position (common/loader/loader.h), so each line has each
 * partition's order, and each event once. It does not exist until the fleet has an ordered webhook.
 * For the loop's thread only. */
#pragma once

#include "common/kafka/stage.h"
#include "common/rules/catalog.h"

struct order_router;
struct order_router *order_router_new(struct stage *stage);

/* Starts it, if the catalog is the first to have an ordered webhook. */
void order_router_review(struct order_router *router, const struct catalog *catalog);

/* Once the process is stopping: runs the loop until its partitions are given up. Call it before
 * stage_close(), and the next after that. */
void order_router_finish(struct order_router *router);
void order_router_free(struct order_router *router);
