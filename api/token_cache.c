#include "api/token_cache.h"

#include "api/rules/scopes.h"
#include "api/rules/token.h"
#include "common/base/clock.h"
#include "common/base/log.h"

/* With the second that a silent server is given, a lost connection still leaves a revocation
 * inside 5 s. */
#define PERIOD_MS SECOND_MS
#define STATEMENT_MS SECOND_MS

struct token_cache {
    struct db *db;
    GThread *thread;
    GAsyncQueue *stop;

    GMutex lock;        /* for the rest */
    GHashTable *scopes; /* by the token's hash, as GBytes */
    uint64_t reads_begun;
    uint64_t read_held; /* a read that began before this one may have missed a revocation */
};

static GHashTable *table_of(const PGresult *rows)
{
    GHashTable *scopes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    for (int row = 0; row < PQntuples(rows); row++) {
        unsigned held = scopes_parse(db_get_text(rows, row, 1));
        g_hash_table_insert(scopes, db_get_bytes(rows, row, 0), g_memdup2(&held, sizeof held));
    }
    return scopes;
}

void token_cache_refresh(struct token_cache *cache, struct db *db)
{
    g_mutex_lock(&cache->lock);
    uint64_t number = ++cache->reads_begun;
    g_mutex_unlock(&cache->lock);

    g_autoptr(GError) error = NULL;
    g_autoptr(PGresult) rows = db_query(db, &error,
                                        "SELECT hash, array_to_string(scopes, ',')"
                                        " FROM hookfleet.tokens WHERE revoked_at IS NULL");
    if (!rows) {
        log_debug("the tokens stay as they were: %s", error->message);
        return;
    }
    g_autoptr(GHashTable) scopes = table_of(rows);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    if (number > cache->read_held) {
        cache->read_held = number;
        g_hash_table_unref(cache->scopes);
        cache->scopes = g_steal_pointer(&scopes);
    }
}

unsigned token_cache_scopes(struct token_cache *cache, const char *token)
{
    struct digest digest = digest_of(span_of_text(token));
    g_autoptr(GBytes) hash = g_bytes_new_static(&digest, sizeof digest);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache->lock);
    const unsigned *held = g_hash_table_lookup(cache->scopes, hash);
    return held ? *held : 0;
}

static void *keep_fresh(void *context)
{
    struct token_cache *cache = context;
    log_set_role("api");
    do
        token_cache_refresh(cache, cache->db);
    while (!g_async_queue_timeout_pop(cache->stop, PERIOD_MS * G_TIME_SPAN_MILLISECOND));
    return NULL;
}

struct token_cache *token_cache_start(const char *database_url)
{
    struct token_cache *cache = g_new(struct token_cache, 1);
    *cache = (struct token_cache){.db = db_new(database_url, STATEMENT_MS),
                                  .stop = g_async_queue_new(),
                                  .scopes = table_of(NULL)};
    g_mutex_init(&cache->lock);
    cache->thread = g_thread_new("tokens", keep_fresh, cache);
    return cache;
}

void token_cache_stop(struct token_cache *cache)
{
    g_async_queue_push(cache->stop, cache);
    g_thread_join(cache->thread);
    g_async_queue_unref(cache->stop);
    g_hash_table_unref(cache->scopes);
    g_mutex_clear(&cache->lock);
    db_free(cache->db);
    g_free(cache);
}
