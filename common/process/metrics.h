/* Prometheus metrics. A series is looked up once and then updated without a lock, from any thread.
 * It lasts as long as the process. No label may grow with the number of customers. */
#pragma once

#include <stdint.h>

struct metric;

/* `name` and `help` are literals. `labels` is NULL or text such as `outcome="failed"`, and is
 * copied. Asking again for a series gives the same one. */
struct metric *metric_counter(const char *name, const char *help, const char *labels);
struct metric *metric_gauge(const char *name, const char *help, const char *labels);

/* Of seconds, with buckets from 1 ms to 1 h. */
struct metric *metric_histogram(const char *name, const char *help, const char *labels);

void metric_add(struct metric *counter_or_gauge, double amount);
void metric_set(struct metric *gauge, double value);
void metric_observe(struct metric *histogram, double seconds);

/* Leaves a gauge out of /metrics until it is set again. */
void metric_withdraw(struct metric *gauge);

/* Every series in the text format. The caller frees it. */
char *metrics_render(void);
