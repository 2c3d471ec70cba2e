# Prometheus rules for the fleet. Several processes measure the same lag, hence max() over it.
groups:
  - name: hookfleet
    rules:
      # absent() is blind while another fleet has the role, so the last part compares each namespace
      # with its own last hour.
      - alert: HookfleetRoleGone
        expr: |
          absent(hookfleet_role_up{role="producer"})
          or absent(hookfleet_role_up{role="dispatcher"})
          or absent(hookfleet_role_up{role="scheduler"})
          or absent(hookfleet_role_up{role="recorder"})
          or absent(hookfleet_role_up{role="api"})
          or on (role) (
            group by (namespace, role) (last_over_time(hookfleet_role_up{role!="inbox"}[1h]))
            unless group by (namespace, role) (hookfleet_role_up))
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.role }} is running."
          runbook_url: docs/runbook.md#hookfleetrolegone

      - alert: HookfleetRoleNotReady
        expr: min by (namespace, role) (hookfleet_role_ready) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A process's {{ $labels.role }} role is not ready."
          runbook_url: docs/runbook.md#hookfleetrolenotready

      - alert: HookfleetUnreadLag
        expr: |
          max by (namespace, group) (hookfleet_unread_seconds{group=~".+[.](producer|dispatcher|backlog)"}) > 15
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.group }} is {{ $value | humanizeDuration }} behind."
          runbook_url: docs/runbook.md#hookfleetunreadlag

      - alert: HookfleetOpenTransaction
        expr: max by (namespace, group) (hookfleet_transaction_blocked_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "An emitter's transaction has held {{ $labels.group }} up for {{ $value | humanizeDuration }}."
          runbook_url: docs/runbook.md#hookfleetopentransaction

      # Less the unread lag, which is part of it and has its own alert.
      - alert: HookfleetUnfinishedWork
        expr: |
          max by (namespace, group) (hookfleet_unfinished_seconds{group=~".+[.](producer|dispatcher)"})
          - max by (namespace, group) (hookfleet_unread_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} has read a record and not finished it."
          runbook_url: docs/runbook.md#hookfleetunfinishedwork

      - alert: HookfleetSchedulerOverdue
        expr: max by (namespace, group) (hookfleet_scheduler_overdue_seconds) > 15
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Retries are {{ $value | humanizeDuration }} overdue."
          runbook_url: docs/runbook.md#hookfleetscheduleroverdue

      - alert: HookfleetHistoryBehind
        expr: max by (namespace, group) (hookfleet_history_delay_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "History is {{ $value | humanizeDuration }} behind."
          runbook_url: docs/runbook.md#hookfleethistorybehind

      - alert: HookfleetLagUnknown
        expr: time() - max by (namespace) (hookfleet_lag_measured_timestamp_seconds) > 60
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No process can measure lag, so the lag alerts are blind."
          runbook_url: docs/runbook.md#hookfleetlagunknown

      # A process finds the loss as it starts, before its first scrape, so increase() alone misses it.
      - alert: HookfleetRecordsLost
        expr: |
          sum by (namespace, role) (
            increase(hookfleet_records_lost_total[1h]) > 0
            or (hookfleet_records_lost_total > 0 unless hookfleet_records_lost_total offset 1h))
        labels: {severity: critical}
        annotations:
          summary: "Kafka removed records before the {{ $labels.role }} had read them."
          runbook_url: docs/runbook.md#hookfleetrecordslost

      - alert: HookfleetDeadRecords
        expr: |
          sum by (namespace, role) (
            increase(hookfleet_dead_records_total[15m]) > 0
            or (hookfleet_dead_records_total > 0 unless hookfleet_dead_records_total offset 15m))
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} sends unusable records to the dead topic."
          runbook_url: docs/runbook.md#hookfleetdeadrecords

      - alert: HookfleetOutboxStuck
        expr: max by (namespace) (hookfleet_outbox_oldest_age_seconds) > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A resend or test event has waited {{ $value | humanizeDuration }} for Kafka."
          runbook_url: docs/runbook.md#hookfleetoutboxstuck

      # A customer's endpoint that is down or paused is no reason to call an operator.
      - alert: HookfleetDeferredBacklog
        expr: sum by (namespace) (hookfleet_deferred_deliveries{cause=~"busy|rate"}) > 10000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} deliveries wait for endpoints that work, but too slowly."
          runbook_url: docs/runbook.md#hookfleetdeferredbacklog

      - alert: HookfleetSharesExhausted
        expr: max by (namespace) (hookfleet_backlog_oldest_seconds{cause="share"}) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Deliveries have waited {{ $value | humanizeDuration }} for other accounts' turn."
          runbook_url: docs/runbook.md#hookfleetsharesexhausted

      - alert: HookfleetBacklogExpiring
        expr: max by (namespace) (hookfleet_backlog_oldest_seconds) > 60 * 3600
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "A delivery has been parked for {{ $value | humanizeDuration }}, and expires at 3d."
          runbook_url: docs/runbook.md#hookfleetbacklogexpiring

      - alert: HookfleetCannotSend
        expr: sum by (namespace) (hookfleet_deferred_deliveries{cause="fault"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A fault on hookfleet's side holds back {{ $value }} deliveries."
          runbook_url: docs/runbook.md#hookfleetcannotsend

      - alert: HookfleetMostAttemptsFail
        expr: |
          sum by (namespace) (rate(hookfleet_attempts_total{outcome!="2xx"}[5m]))
          / (sum by (namespace) (rate(hookfleet_attempts_total[5m])) > 1) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of attempts fail."
          runbook_url: docs/runbook.md#hookfleetmostattemptsfail

      # `for` outlasts the window, so that one rolling upgrade does not fire.
      - alert: HookfleetRebalancing
        expr: max by (namespace, role) (increase(hookfleet_rebalances_total[10m])) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} group keeps moving its partitions."
          runbook_url: docs/runbook.md#hookfleetrebalancing

      - alert: HookfleetApiErrors
        expr: |
          sum by (namespace) (rate(hookfleet_api_requests_total{status=~"5.."}[3m]))
          / sum by (namespace) (rate(hookfleet_api_requests_total[3m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The API answers {{ $value | humanizePercentage }} of requests with a 5xx."
          runbook_url: docs/runbook.md#hookfleetapierrors
