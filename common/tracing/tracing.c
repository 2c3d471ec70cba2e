#include "common/tracing/tracing.h"

#include "common/base/log.h"
#include "common/tracing/exporter.h"

static struct tracing_config *config;
static struct exporter *exporter;
static bool is_sent_on;

void tracing_start(const struct settings *settings)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GError) error = NULL;
    is_sent_on = settings->sends_traceparent;
    config = tracing_config_read(environment, &error);
    if (config)
        exporter = exporter_start(config);
    if (error)
        log_error("no spans will be sent: %s", error->message);
}

void tracing_finish(void)
{
    g_clear_pointer(&exporter, exporter_finish);
    g_clear_pointer(&config, tracing_config_free);
}

bool tracing_samples(const struct trace_context *parent)
{
    return config && sampler_takes(config->sampler, parent);
}

void tracing_record(const struct trace_span *span)
{
    exporter_add(exporter, otlp_pack_span(span));
}

bool tracing_is_sent_on(void)
{
    return is_sent_on;
}
