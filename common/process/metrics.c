#include "common/process/metrics.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>

static const double bounds[] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1,
                                2,     5,      10,    15,   30,    60,   300, 900,  3600};
#define BOUND_COUNT G_N_ELEMENTS(bounds)

struct metric {
    const char *name;
    const char *help;
    const char *type;
    char *labels;
    _Atomic double value; /* a histogram's sum */
    _Atomic uint64_t buckets[BOUND_COUNT + 1];
};

static GMutex lock;
static GTree *registry; /* sorted, since the format wants a name's series together */

static int metric_compare(gconstpointer left, gconstpointer right)
{
    const struct metric *a = left;
    const struct metric *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->labels, b->labels);
}

static struct metric *metric_find(const char *type, const char *name, const char *help,
                                  const char *labels)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!registry)
        registry = g_tree_new(metric_compare);
    struct metric wanted = {name, help, type, (char *)(labels ? labels : ""), 0, {0}};
    struct metric *metric = g_tree_lookup(registry, &wanted);
    if (!metric) {
        metric = g_memdup2(&wanted, sizeof wanted);
        metric->labels = g_strdup(wanted.labels);
        g_tree_insert(registry, metric, metric);
    }
    return metric;
}

struct metric *metric_counter(const char *name, const char *help, const char *labels)
{
    return metric_find("counter", name, help, labels);
}

struct metric *metric_gauge(const char *name, const char *help, const char *labels)
{
    return metric_find("gauge", name, help, labels);
}

struct metric *metric_histogram(const char *name, const char *help, const char *labels)
{
    return metric_find("histogram", name, help, labels);
}

void metric_add(struct metric *counter_or_gauge, double amount)
{
    double old = counter_or_gauge->value;
    while (!atomic_compare_exchange_weak(&counter_or_gauge->value, &old, old + amount))
        continue;
}

void metric_set(struct metric *gauge, double value)
{
    gauge->value = value;
}

void metric_withdraw(struct metric *gauge)
{
    gauge->value = NAN;
}

void metric_observe(struct metric *histogram, double seconds)
{
    size_t bucket = 0;
    while (bucket < BOUND_COUNT && seconds > bounds[bucket])
        bucket++;
    histogram->buckets[bucket]++;
    metric_add(histogram, seconds);
}

static void render_sample(GString *out, const struct metric *metric, const char *suffix,
                          double value)
{
    g_string_append_printf(out, *metric->labels ? "%s%s{%s} %.15g\n" : "%s%s%s %.15g\n",
                           metric->name, suffix, metric->labels, value);
}

static void render_histogram(GString *out, const struct metric *metric)
{
    uint64_t count = 0;
    for (size_t i = 0; i <= BOUND_COUNT; i++) {
        count += metric->buckets[i];
        char bound[16] = "+Inf";
        if (i < BOUND_COUNT)
            g_snprintf(bound, sizeof bound, "%g", bounds[i]);
        g_string_append_printf(out, "%s_bucket{%s%sle=\"%s\"} %" PRIu64 "\n", metric->name,
                               metric->labels, *metric->labels ? "," : "", bound, count);
    }
    render_sample(out, metric, "_sum", metric->value);
    render_sample(out, metric, "_count", (double)count);
}

char *metrics_render(void)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    GString *out = g_string_new(NULL);
    const char *previous = "";
    GTreeNode *node = registry ? g_tree_node_first(registry) : NULL;
    for (; node; node = g_tree_node_next(node)) {
        const struct metric *metric = g_tree_node_value(node);
        if (isnan(metric->value))
            continue;
        if (strcmp(metric->name, previous) != 0)
            g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help,
                                   metric->name, metric->type);
        previous = metric->name;
        if (strcmp(metric->type, "histogram") == 0)
            render_histogram(out, metric);
        else
            render_sample(out, metric, "", metric->value);
    }
    return g_string_free(out, FALSE);
}
