#include "dispatcher/http/pool.h"

#include "common/base/clock.h"
#include "common/process/poller.h"
#include "common/process/process.h"

#define SHARD_COUNT 256
#define SHARD_CROWD 16
#define SHARD_CONNECTIONS 64L
#define TICK_MS 20 /* how closely timeouts are kept */
#define IDLE_MS MINUTE_MS
#define NEVER INT64_MAX

struct shard {
    struct pool *pool;
    CURLM *multi; /* NULL until needed, and again once long idle */
    int transfers;
    int64_t wake_at;
    int64_t used_at;
    bool is_due;
};

struct pool {
    void (*ended)(void *transfer, CURLcode code);
    struct wire *wire;
    struct poller poller;
    struct alarm *tick;
    int transfers;
    int64_t work_us;
    unsigned due_count;
    struct shard *due[SHARD_COUNT]; /* have work to do at once */
    struct shard shards[SHARD_COUNT];
};

static void make_due(struct shard *shard)
{
    if (!shard->is_due)
        shard->pool->due[shard->pool->due_count++] = shard;
    shard->is_due = true;
}

static int on_timer_set(CURLM *multi G_GNUC_UNUSED, long delay, void *context)
{
    struct shard *shard = context;
    shard->wake_at = delay < 0 ? NEVER : clock_steady() + delay;
    if (delay == 0)
        make_due(shard);
    return 0;
}

static int on_socket_set(CURL *easy G_GNUC_UNUSED, curl_socket_t socket, int what, void *context,
                         void *unused G_GNUC_UNUSED)
{
    struct shard *shard = context;
    bool keeps = what != CURL_POLL_REMOVE;
    if (!poller_watch(&shard->pool->poller, socket, (uint32_t)(shard - shard->pool->shards),
                      keeps && (what & CURL_POLL_IN), keeps && (what & CURL_POLL_OUT)) &&
        errno != EBADF)
        process_abort("cannot watch a socket: %s", g_strerror(errno));
    return 0;
}

static void remove_transfer(struct shard *shard, CURL *easy)
{
    wire_enter(shard->pool->wire);
    curl_multi_remove_handle(shard->multi, easy);
    wire_leave();
    shard->transfers--;
    shard->pool->transfers--;
}

static void act(struct shard *shard, curl_socket_t socket, int events)
{
    int64_t started_at = g_get_monotonic_time();
    int running = 0;
    wire_enter(shard->pool->wire);
    curl_multi_socket_action(shard->multi, socket, events, &running);
    wire_leave();
    int left = 0;
    for (const CURLMsg *message; (message = curl_multi_info_read(shard->multi, &left));) {
        CURL *easy = message->easy_handle;
        CURLcode code = message->data.result;
        char *transfer = NULL;
        curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
        remove_transfer(shard, easy);
        shard->pool->ended(transfer, code);
    }
    shard->pool->work_us += g_get_monotonic_time() - started_at;
}

void pool_flush(struct pool *pool)
{
    /* A shard that makes itself due again waits for the tick, so that it cannot hold the loop. */
    struct shard *due[SHARD_COUNT];
    unsigned count = pool->due_count;
    memcpy(due, pool->due, count * sizeof due[0]);
    pool->due_count = 0;
    for (unsigned i = 0; i < count; i++) {
        due[i]->is_due = false;
        if (due[i]->multi)
            act(due[i], CURL_SOCKET_TIMEOUT, 0);
    }
    if (pool->transfers > 0)
        alarm_within(pool->tick, pool->due_count > 0 ? 0 : TICK_MS);
}

static void on_socket_ready(void *pool, int socket, uint32_t shard, uint32_t events)
{
    act(&((struct pool *)pool)->shards[shard], socket,
        (events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
            (events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
            (events & EPOLLERR ? CURL_CSELECT_IN | CURL_CSELECT_OUT : 0));
}

static void on_round_done(void *pool)
{
    pool_flush(pool);
}

static void on_tick(void *context)
{
    struct pool *pool = context;
    int64_t now = clock_steady();
    for (struct shard *shard = pool->shards; shard < pool->shards + SHARD_COUNT; shard++) {
        if (shard->transfers > 0 && shard->wake_at <= now)
            make_due(shard);
    }
    pool_flush(pool);
}

static void close_shard(struct shard *shard)
{
    wire_enter(shard->pool->wire);
    g_clear_pointer(&shard->multi, curl_multi_cleanup);
    wire_leave();
}

/* libcurl closes old connections only while it is making new ones. */
static void close_idle_shards(void *context)
{
    struct pool *pool = context;
    int64_t now = clock_steady();
    for (struct shard *shard = pool->shards; shard < pool->shards + SHARD_COUNT; shard++) {
        if (shard->transfers == 0 && now - shard->used_at > IDLE_MS)
            close_shard(shard);
    }
}

static void open_shard(struct shard *shard)
{
    shard->multi = curl_multi_init();
    if (!shard->multi)
        process_abort("libcurl could not make a multi handle");
    curl_multi_setopt(shard->multi, CURLMOPT_SOCKETFUNCTION, on_socket_set);
    curl_multi_setopt(shard->multi, CURLMOPT_SOCKETDATA, shard);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERFUNCTION, on_timer_set);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERDATA, shard);
    curl_multi_setopt(shard->multi, CURLMOPT_MAXCONNECTS, SHARD_CONNECTIONS);
}

unsigned pool_add(struct pool *pool, CURL *easy, unsigned hash)
{
    unsigned place = hash % SHARD_COUNT;
    for (int tries = 0; tries < SHARD_COUNT && pool->shards[place].transfers >= SHARD_CROWD;
         tries++)
        place = (place + 1) % SHARD_COUNT;
    struct shard *shard = &pool->shards[place];
    if (!shard->multi)
        open_shard(shard);
    CURLMcode code = curl_multi_add_handle(shard->multi, easy);
    if (code != CURLM_OK)
        process_abort("libcurl refused a transfer: %s", curl_multi_strerror(code));
    shard->transfers++;
    shard->used_at = clock_steady();
    pool->transfers++;
    make_due(shard);
    return place;
}

void pool_cancel(struct pool *pool, CURL *easy, unsigned place)
{
    remove_transfer(&pool->shards[place], easy);
}

int64_t pool_work_us(const struct pool *pool)
{
    return pool->work_us;
}

struct pool *pool_new(uv_loop_t *loop, struct wire *wire,
                      void (*ended)(void *transfer, CURLcode code))
{
    struct pool *pool = g_new0(struct pool, 1);
    pool->ended = ended;
    pool->wire = wire;
    pool->poller =
        (struct poller){.ready = on_socket_ready, .done = on_round_done, .context = pool};
    poller_open(&pool->poller, loop);
    pool->tick = alarm_new(loop, (struct callback){on_tick, pool});
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pool->shards[i] = (struct shard){.pool = pool, .wake_at = NEVER};
    alarm_every(alarm_new(loop, (struct callback){close_idle_shards, pool}), IDLE_MS / 4);
    return pool;
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; i < SHARD_COUNT; i++)
        close_shard(&pool->shards[i]);
    poller_close(&pool->poller);
    g_free(pool);
}
