# Prometheus rules for the inbox. Every replica measures the same queues, hence max() over gauges.
groups:
  - name: hookfleet-inbox
    rules:
      - alert: HookfleetInboxSlowAnswers
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, source, le) (rate(hookfleet_inbox_answer_seconds_bucket[5m]))) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The inbox's p99 answer time to {{ $labels.source }} is over 2 s."
          runbook_url: docs/inbox.md#hookfleetinboxslowanswers

      - alert: HookfleetInboxNotStoring
        expr: sum by (namespace, source) (rate(hookfleet_inbox_answers_total{status="503"}[3m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The inbox answers 503 to {{ $labels.source }}."
          runbook_url: docs/inbox.md#hookfleetinboxnotstoring

      - alert: HookfleetInboxBacklog
        expr: max by (namespace, source) (hookfleet_inbox_oldest_unprocessed_seconds{queue="events"}) > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "An event from {{ $labels.source }} has been unprocessed for over 5 minutes."
          runbook_url: docs/inbox.md#hookfleetinboxbacklog

      - alert: HookfleetInboxHandlerUnavailable
        expr: max by (namespace, source, queue) (hookfleet_inbox_handler_unavailable_seconds) > 120
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A handler of {{ $labels.source }} is unavailable, so its {{ $labels.queue }} wait."
          runbook_url: docs/inbox.md#hookfleetinboxhandlerunavailable

      - alert: HookfleetInboxDead
        expr: max by (namespace, source, queue) (hookfleet_inbox_dead) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.queue }} queue of {{ $labels.source }} has {{ $value }} dead."
          runbook_url: docs/inbox.md#hookfleetinboxdead

      # The window spans three rounds, and `for` outlasts it, so that one outage does not fire.
      - alert: HookfleetInboxReconciling
        expr: sum by (namespace, source) (increase(hookfleet_inbox_reconciled_total[30m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Reconciliation keeps applying events that {{ $labels.source }} did not deliver."
          runbook_url: docs/inbox.md#hookfleetinboxreconciling

      - alert: HookfleetInboxReconcileFailing
        expr: sum by (namespace, source, origin) (increase(hookfleet_inbox_reconcile_failures_total[30m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Reconciliation of {{ $labels.source }} ({{ $labels.origin }}) keeps failing."
          runbook_url: docs/inbox.md#hookfleetinboxreconcilefailing

      # One is enough, since the sender cannot get that event through.
      - alert: HookfleetInboxTooLarge
        expr: sum by (namespace, source) (increase(hookfleet_inbox_refusals_total{reason="too_large"}[15m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A body from {{ $labels.source }} was over its limit."
          runbook_url: docs/inbox.md#hookfleetinboxtoolarge

      # The causes that have no alert of their own.
      - alert: HookfleetInboxRefusing
        expr: |
          sum by (namespace, source, reason) (increase(
            hookfleet_inbox_refusals_total{reason=~"unsigned|verify_token|no_source|method|too_slow|headers_too_large|busy"}[15m])) >= 5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The inbox keeps refusing requests to /in/{{ $labels.source }} ({{ $labels.reason }})."
          runbook_url: docs/inbox.md#hookfleetinboxrefusing

      - alert: HookfleetInboxWrongKey
        expr: sum by (namespace, source) (increase(hookfleet_inbox_signature_failures_total{reason="wrong_key"}[15m])) >= 5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Signatures from {{ $labels.source }} match none of its secrets."
          runbook_url: docs/inbox.md#hookfleetinboxwrongkey

      - alert: HookfleetInboxClockSkew
        expr: sum by (namespace, source) (increase(hookfleet_inbox_signature_failures_total{reason="clock_skew"}[15m])) >= 5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Webhooks from {{ $labels.source }} are rightly signed, but over 5 minutes off."
          runbook_url: docs/inbox.md#hookfleetinboxclockskew
