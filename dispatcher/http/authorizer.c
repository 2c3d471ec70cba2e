/* An attempt takes its client's token, or waits with the others for the one request that asks for
 * it. How that can fail:
 *
 *   the server refuses the client             it is asked again, with the secret sent the other way
 *   any other failure, or no token in time    `token` for each that waited; it is retried
 *   an address that the guard refuses         blocked
 *   a fault on our side                       the same for each that waited; no attempt is spent
 */
#include "dispatcher/http/authorizer.h"

#include "common/base/clock.h"
#include "common/rules/names.h"

#define NO_TOKEN "no token from the token server: "

/* Reference counted, since a request may outlast its token's turn. */
struct token {
    char *header;
    struct mask *mask;
    int64_t renew_at;
};

/* One webhook's dealings with its token server. It outlasts the webhook's endpoint, so that neither
 * a lull nor a change to another field costs a token. */
struct client {
    struct authorizer *authorizer;
    struct token *token;    /* or NULL */
    enum oauth_login login; /* the way to try first */
    int attempts;           /* in hand */
    GQueue waiting;

    struct endpoint *asking_for; /* NULL unless a request for a token is under way */
    GList in_asking;
    int64_t asked_at;
    bool is_second_login;
};

struct attempt {
    GList link;
    struct client *client;
    struct endpoint *endpoint;
    const delivery_t *delivery;
    void *tag;
    int64_t deadline;
    struct token *token; /* that it was last sent with */
    bool was_refused;
};

struct authorizer {
    struct transport *transport;
    struct transport_options options;
    GHashTable *clients; /* by identity */
    GQueue asking;
    struct alarm *expiry;
};

static void token_clear(void *box)
{
    struct token *token = box;
    g_free(token->header);
    mask_free(token->mask);
}

static void token_unref(struct token *token)
{
    g_rc_box_release_full(token, token_clear);
}

static struct token *token_new(const char *text, int64_t renew_at)
{
    struct token *token = g_rc_box_new(struct token);
    *token =
        (struct token){g_strconcat("Authorization: Bearer ", text, NULL), mask_new(), renew_at};
    mask_add(token->mask, text);
    return token;
}

static bool has_token(const struct client *client)
{
    return client->token && clock_steady() < client->token->renew_at;
}

static void attempt_end(struct attempt *attempt, const struct response *response)
{
    const struct transport_options *options = &attempt->client->authorizer->options;
    options->responded(options->context, attempt->tag, response);
    attempt->client->attempts--;
    g_clear_pointer(&attempt->token, token_unref);
    g_free(attempt);
}

static void attempt_start(struct attempt *attempt);

static void on_answered(void *context, const struct response *response)
{
    struct attempt *attempt = context;
    if (response->http_status != 401 || attempt->was_refused) {
        attempt_end(attempt, response);
        return;
    }
    attempt->was_refused = true;
    if (attempt->client->token == attempt->token) /* else another has renewed it meanwhile */
        g_clear_pointer(&attempt->client->token, token_unref);
    g_clear_pointer(&attempt->token, token_unref);
    attempt_start(attempt);
}

static void attempt_send(struct attempt *attempt)
{
    struct token *token = attempt->token = g_rc_box_acquire(attempt->client->token);
    struct post post = {attempt->endpoint, attempt->delivery, NULL, token->header, token->mask};
    transport_send(attempt->client->authorizer->transport, &post, attempt->deadline, on_answered,
                   attempt);
}

static int64_t asking_deadline(const struct client *client)
{
    return client->asked_at + client->asking_for->webhook->timeout;
}

static void on_token_answer(void *context, const struct response *response);

static void ask(struct client *client)
{
    const struct token_server *server = client->asking_for->token_server;
    struct post post = {.endpoint = server->endpoint,
                        .form = server->forms[client->login],
                        .authorization = client->login == OAUTH_IN_HEADER ? server->basic : NULL};
    transport_send(client->authorizer->transport, &post, asking_deadline(client), on_token_answer,
                   client);
}

/* Sends those that wait, or without a token ends them with `failure`. */
static void stop_asking(struct client *client, const struct response *failure)
{
    GQueue waiting = client->waiting;
    g_queue_init(&client->waiting);
    g_queue_unlink(&client->authorizer->asking, &client->in_asking);
    g_clear_pointer(&client->asking_for, endpoint_unref);
    while (waiting.head) {
        struct attempt *attempt = g_queue_pop_head_link(&waiting)->data;
        if (failure)
            attempt_end(attempt, failure);
        else
            attempt_send(attempt);
    }
}

/* The token server's status is not the endpoint's, and so decides nothing about retries. */
static void fail_asking(struct client *client, const struct response *answer, const char *cause)
{
    g_autofree char *detail = g_strconcat(NO_TOKEN, cause, NULL);
    struct response failure = *answer;
    failure.http_status = 0;
    failure.detail = detail;
    if (answer->error != ATTEMPT_ERROR(BLOCKED))
        failure.error = ATTEMPT_ERROR(TOKEN);
    if (answer->http_status / 100 == 2)
        failure.snippet = span_of(NULL, 0); /* it may hold a token after all */
    stop_asking(client, &failure);
}

static void take_grant(struct client *client, const struct response *response)
{
    struct oauth_grant grant;
    g_autoptr(GError) error = NULL;
    if (!oauth_read_grant(response->snippet, &grant, &error)) {
        fail_asking(client, response, error->message);
        return;
    }
    client->token = token_new(grant.token, client->asked_at + grant.usable_for);
    g_free(grant.token);
    stop_asking(client, NULL);
}

static void on_token_answer(void *context, const struct response *response)
{
    struct client *client = context;
    int status = response->http_status;
    if (status / 100 == 2) {
        take_grant(client, response);
        return;
    }
    if (oauth_may_want_other_login(status)) {
        client->login = client->login == OAUTH_IN_HEADER ? OAUTH_IN_FORM : OAUTH_IN_HEADER;
        if (!client->is_second_login) {
            client->is_second_login = true;
            ask(client);
            return;
        }
    }
    g_autofree char *answered = g_strdup_printf("it answered %d", status);
    fail_asking(client, response, status ? answered : response->detail);
}

/* Only an attempt that comes back from a 401 can be due before the request that it waits for. */
static void watch_deadline(const struct attempt *attempt)
{
    if (attempt->deadline < asking_deadline(attempt->client))
        alarm_within(attempt->client->authorizer->expiry,
                     MAX(attempt->deadline - clock_steady(), 1));
}

static void attempt_start(struct attempt *attempt)
{
    struct client *client = attempt->client;
    if (has_token(client)) {
        attempt_send(attempt);
        return;
    }
    g_queue_push_tail_link(&client->waiting, &attempt->link);
    if (!client->asking_for) {
        g_clear_pointer(&client->token, token_unref);
        client->asking_for = endpoint_ref(attempt->endpoint);
        client->asked_at = clock_steady();
        client->is_second_login = false;
        g_queue_push_tail_link(&client->authorizer->asking, &client->in_asking);
        ask(client);
    }
    watch_deadline(attempt);
}

static void expire_waiting(void *context)
{
    static const struct response late = {.error = ATTEMPT_ERROR(TOKEN),
                                         .detail = NO_TOKEN "it did not answer in time",
                                         .timed_out = true};
    struct authorizer *authorizer = context;
    GQueue expired = G_QUEUE_INIT;
    int64_t now = clock_steady();
    for (const GList *each = authorizer->asking.head; each; each = each->next) {
        struct client *client = each->data;
        for (GList *link = client->waiting.head, *next = NULL; link; link = next) {
            next = link->next;
            if (now < ((struct attempt *)link->data)->deadline) {
                watch_deadline(link->data);
                continue;
            }
            g_queue_unlink(&client->waiting, link);
            g_queue_push_tail_link(&expired, link);
        }
    }
    while (expired.head)
        attempt_end(g_queue_pop_head_link(&expired)->data, &late);
    callback_run(authorizer->options.settled);
}

static struct client *client_for(struct authorizer *authorizer, const char *identity)
{
    struct client *client = g_hash_table_lookup(authorizer->clients, identity);
    if (!client) {
        client = g_new(struct client, 1);
        *client = (struct client){.authorizer = authorizer, .in_asking.data = client};
        g_hash_table_insert(authorizer->clients, g_strdup(identity), client);
    }
    return client;
}

static void client_free(void *data)
{
    struct client *client = data;
    g_clear_pointer(&client->token, token_unref);
    g_free(client);
}

void authorizer_post(struct authorizer *authorizer, struct endpoint *endpoint,
                     const delivery_t *delivery, void *tag)
{
    if (!endpoint->token_server) {
        transport_post(authorizer->transport, endpoint, delivery, tag);
        return;
    }
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){.link.data = attempt,
                                .client = client_for(authorizer, endpoint->token_server->identity),
                                .endpoint = endpoint,
                                .delivery = delivery,
                                .tag = tag,
                                .deadline = clock_steady() + endpoint->webhook->timeout};
    attempt->client->attempts++;
    attempt_start(attempt);
}

static gboolean is_spent(void *identity G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    const struct client *client = data;
    return client->attempts == 0 && !client->asking_for && !has_token(client);
}

static void sweep(void *authorizer)
{
    g_hash_table_foreach_remove(((struct authorizer *)authorizer)->clients, is_spent, NULL);
}

struct authorizer *authorizer_new(uv_loop_t *loop, struct transport *transport,
                                  const struct transport_options *options)
{
    struct authorizer *authorizer = g_new(struct authorizer, 1);
    *authorizer = (struct authorizer){
        .transport = transport,
        .options = *options,
        .clients = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, client_free),
        .expiry = alarm_new(loop, (struct callback){expire_waiting, authorizer}),
    };
    alarm_every(alarm_new(loop, (struct callback){sweep, authorizer}), MINUTE_MS);
    return authorizer;
}

void authorizer_free(struct authorizer *authorizer)
{
    g_hash_table_unref(authorizer->clients);
    g_free(authorizer);
}
