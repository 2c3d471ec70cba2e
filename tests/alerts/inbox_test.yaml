# promtool test rules tests/alerts/inbox_test.yaml
rule_files:
  - ../../charts/hookfleet/files/alerts/inbox.yaml

tests:
  - name: two answers in a hundred over 2 s fire, and one in two hundred does not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_answer_seconds_bucket{source="slow",le="2"}
        values: 0+980x20
      - series: hookfleet_inbox_answer_seconds_bucket{source="slow",le="5"}
        values: 0+1000x20
      - series: hookfleet_inbox_answer_seconds_bucket{source="slow",le="+Inf"}
        values: 0+1000x20
      - series: hookfleet_inbox_answer_seconds_bucket{source="quick",le="2"}
        values: 0+995x20
      - series: hookfleet_inbox_answer_seconds_bucket{source="quick",le="5"}
        values: 0+1000x20
      - series: hookfleet_inbox_answer_seconds_bucket{source="quick",le="+Inf"}
        values: 0+1000x20
    alert_rule_test:
      - eval_time: 4m
        alertname: HookfleetInboxSlowAnswers
        exp_alerts: []
      - eval_time: 10m
        alertname: HookfleetInboxSlowAnswers
        exp_alerts:
          - exp_labels: {severity: warning, source: slow}
            exp_annotations:
              summary: The inbox's p99 answer time to slow is over 2 s.
              runbook_url: docs/inbox.md#hookfleetinboxslowanswers

  - name: lasting 503s fire, and a short outage does not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_answers_total{source="down",status="503"}
        values: 0+5x20
      - series: hookfleet_inbox_answers_total{source="blip",status="503"}
        values: 0 0 50+0x18
      - series: hookfleet_inbox_answers_total{source="blip",status="200"}
        values: 0+5x20
    alert_rule_test:
      - eval_time: 7m
        alertname: HookfleetInboxNotStoring
        exp_alerts:
          - exp_labels: {severity: critical, source: down}
            exp_annotations:
              summary: The inbox answers 503 to down.
              runbook_url: docs/inbox.md#hookfleetinboxnotstoring

  - name: an old event fires once for all replicas, and a follow-up between retries does not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_oldest_unprocessed_seconds{source="shop",queue="events",pod="a"}
        values: 0+60x20
      - series: hookfleet_inbox_oldest_unprocessed_seconds{source="shop",queue="events",pod="b"}
        values: 0+60x20
      - series: hookfleet_inbox_oldest_unprocessed_seconds{source="other",queue="follow_ups"}
        values: 3000+60x20
    alert_rule_test:
      - eval_time: 5m
        alertname: HookfleetInboxBacklog
        exp_alerts: []
      - eval_time: 8m
        alertname: HookfleetInboxBacklog
        exp_alerts:
          - exp_labels: {severity: critical, source: shop}
            exp_annotations:
              summary: An event from shop has been unprocessed for over 5 minutes.
              runbook_url: docs/inbox.md#hookfleetinboxbacklog

  - name: the dead fire until they are replayed
    interval: 1m
    input_series:
      - series: hookfleet_inbox_dead{source="shop",queue="events",pod="a"}
        values: 3+0x5 0+0x5
      - series: hookfleet_inbox_dead{source="shop",queue="events",pod="b"}
        values: 3+0x5 0+0x5
    alert_rule_test:
      - eval_time: 3m
        alertname: HookfleetInboxDead
        exp_alerts:
          - exp_labels: {severity: warning, source: shop, queue: events}
            exp_annotations:
              summary: The events queue of shop has 3 dead.
              runbook_url: docs/inbox.md#hookfleetinboxdead
      - eval_time: 7m
        alertname: HookfleetInboxDead
        exp_alerts: []

  - name: steady reconciliation fires, and catching up once does not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_reconciled_total{source="lossy",origin="lookup"}
        values: 0+0x9 1+0x19 2+0x19 3+0x19 4+0x19
      - series: hookfleet_inbox_reconciled_total{source="once",origin="hookfleet"}
        values: 0+0x9 500+0x79
    alert_rule_test:
      - eval_time: 35m
        alertname: HookfleetInboxReconciling
        exp_alerts: []
      - eval_time: 75m
        alertname: HookfleetInboxReconciling
        exp_alerts:
          - exp_labels: {severity: warning, source: lossy}
            exp_annotations:
              summary: Reconciliation keeps applying events that lossy did not deliver.
              runbook_url: docs/inbox.md#hookfleetinboxreconciling

  - name: reconciliation that keeps failing fires, and one failure does not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_reconcile_failures_total{source="locked",origin="lookup"}
        values: 0+1x90
      - series: hookfleet_inbox_reconcile_failures_total{source="once",origin="lookup"}
        values: 0+0x9 1+0x79
    alert_rule_test:
      - eval_time: 65m
        alertname: HookfleetInboxReconcileFailing
        exp_alerts:
          - exp_labels: {severity: warning, source: locked, origin: lookup}
            exp_annotations:
              summary: Reconciliation of locked (lookup) keeps failing.
              runbook_url: docs/inbox.md#hookfleetinboxreconcilefailing

  - name: a wrong key and a skewed clock fire apart, and strays do not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_signature_failures_total{source="rotated",reason="wrong_key"}
        values: 0+1x20
      - series: hookfleet_inbox_signature_failures_total{source="skewed",reason="clock_skew"}
        values: 0+1x20
      - series: hookfleet_inbox_signature_failures_total{source="stray",reason="wrong_key"}
        values: 0 0 2+0x18
      - series: hookfleet_inbox_signature_failures_total{source="stray",reason="unsigned"}
        values: 0+100x20
    alert_rule_test:
      - eval_time: 10m
        alertname: HookfleetInboxWrongKey
        exp_alerts:
          - exp_labels: {severity: critical, source: rotated}
            exp_annotations:
              summary: Signatures from rotated match none of its secrets.
              runbook_url: docs/inbox.md#hookfleetinboxwrongkey
      - eval_time: 10m
        alertname: HookfleetInboxClockSkew
        exp_alerts:
          - exp_labels: {severity: critical, source: skewed}
            exp_annotations:
              summary: Webhooks from skewed are rightly signed, but over 5 minutes off.
              runbook_url: docs/inbox.md#hookfleetinboxclockskew

  - name: a handler that stays away fires, and a deploy does not
    interval: 1m
    input_series:
      - series: hookfleet_inbox_handler_unavailable_seconds{source="down",queue="events"}
        values: 0+60x10
      - series: hookfleet_inbox_handler_unavailable_seconds{source="deploy",queue="events"}
        values: 0 0 0 30 90 0+0x5
    alert_rule_test:
      - eval_time: 4m
        alertname: HookfleetInboxHandlerUnavailable
        exp_alerts:
          - exp_labels: {severity: warning, source: down, queue: events}
            exp_annotations:
              summary: A handler of down is unavailable, so its events wait.
              runbook_url: docs/inbox.md#hookfleetinboxhandlerunavailable

  - name: one large body fires, other refusals only when they go on
    interval: 1m
    input_series:
      - series: hookfleet_inbox_refusals_total{source="large",reason="too_large"}
        values: 0 0 1+0x18
      - series: hookfleet_inbox_refusals_total{source="renamed",reason="unsigned"}
        values: 0+1x20
      - series: hookfleet_inbox_refusals_total{source="stray",reason="unsigned"}
        values: 0 0 2+0x18
      - series: hookfleet_inbox_refusals_total{source="rotated",reason="wrong_key"}
        values: 0+1x20
    alert_rule_test:
      - eval_time: 10m
        alertname: HookfleetInboxTooLarge
        exp_alerts:
          - exp_labels: {severity: warning, source: large}
            exp_annotations:
              summary: A body from large was over its limit.
              runbook_url: docs/inbox.md#hookfleetinboxtoolarge
      - eval_time: 10m
        alertname: HookfleetInboxRefusing
        exp_alerts:
          - exp_labels: {severity: warning, source: renamed, reason: unsigned}
            exp_annotations:
              summary: The inbox keeps refusing requests to /in/renamed (unsigned).
              runbook_url: docs/inbox.md#hookfleetinboxrefusing
