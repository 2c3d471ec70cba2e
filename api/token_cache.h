/* The operator's live tokens, in memory, so that events are taken while PostgreSQL is down. A
 * thread reads them each second, and while it cannot, the last that it read hold. Safe from any
 * thread. */
#pragma once

#include "common/db/db.h"

struct token_cache;

struct token_cache *token_cache_start(const char *database_url);
void token_cache_stop(struct token_cache *cache);

/* Reads them now, with the caller's connection. A failure leaves them to the thread. */
void token_cache_refresh(struct token_cache *cache, struct db *db);

/* A token's scopes (rules/scopes.h); 0 if it is not known. Never waits for the database. */
unsigned token_cache_scopes(struct token_cache *cache, const char *token);
