/* Keeps a role's catalog in step with PostgreSQL, through a worker of its own (worker.h). It
 * looks for changes a few times a second, and when asked. For the
 * loop's thread only. */
#pragma once

#include "common/process/loop.h"
#include "common/process/role.h"
#include "common/rules/catalog.h"

struct directory;

/* `read` is called after every read, good or failed. */
struct directory *directory_new(uv_loop_t *loop, struct role *role, const struct settings *settings,
                                struct callback read);
void directory_free(struct directory *directory);

const struct catalog *directory_catalog(const struct directory *directory);

/* Whether the last read succeeded; false before the first. */
bool directory_is_reachable(const struct directory *directory);

/* Whether it is reachable, and neither the last read nor one under way has taken that long. */
bool directory_answers_within(const struct directory *directory, int64_t time);

/* Asks for a read, and returns the question's number, which is never 0. */
uint64_t directory_ask(struct directory *directory);

/* The highest question that has been answered. */
uint64_t directory_answered(const struct directory *directory);

/* Whether the catalog holds every change that was made before that question was asked. */
bool directory_has_answered(const struct directory *directory, uint64_t question);
