# promtool test rules tests/alerts/fleet_test.yaml
rule_files:
  - ../../charts/hookfleet/files/alerts/fleet.yaml

tests:
  - name: a role that has gone or never came fires for good, and a replaced process does not
    interval: 1m
    input_series:
      - series: hookfleet_role_up{role="producer",instance="old"}
        values: 1x4 stale
      - series: hookfleet_role_up{role="producer",instance="new"}
        values: _x6 1x200
      - series: hookfleet_role_up{role="dispatcher"}
        values: 1x9 stale
      - series: hookfleet_role_up{role="scheduler"}
        values: 1x200
      - series: hookfleet_role_up{role="recorder"}
        values: 1x200
      - series: hookfleet_role_up{role="inbox"}
        values: 1x4 stale
    alert_rule_test:
      - eval_time: 7m
        alertname: HookfleetRoleGone
        exp_alerts:
          - exp_labels: {severity: critical, role: api}
            exp_annotations:
              summary: No api is running.
              runbook_url: docs/runbook.md#hookfleetrolegone
      - eval_time: 13m
        alertname: HookfleetRoleGone
        exp_alerts:
          - exp_labels: {severity: critical, role: api}
            exp_annotations:
              summary: No api is running.
              runbook_url: docs/runbook.md#hookfleetrolegone
          - exp_labels: {severity: critical, role: dispatcher}
            exp_annotations:
              summary: No dispatcher is running.
              runbook_url: docs/runbook.md#hookfleetrolegone
      - eval_time: 3h
        alertname: HookfleetRoleGone
        exp_alerts:
          - exp_labels: {severity: critical, role: api}
            exp_annotations:
              summary: No api is running.
              runbook_url: docs/runbook.md#hookfleetrolegone
          - exp_labels: {severity: critical, role: dispatcher}
            exp_annotations:
              summary: No dispatcher is running.
              runbook_url: docs/runbook.md#hookfleetrolegone

  - name: another fleet's role does not hide one that has gone
    interval: 1m
    input_series:
      - series: hookfleet_role_up{role="producer",namespace="staging"}
        values: 1x20
      - series: hookfleet_role_up{role="dispatcher",namespace="staging"}
        values: 1x20
      - series: hookfleet_role_up{role="scheduler",namespace="staging"}
        values: 1x20
      - series: hookfleet_role_up{role="recorder",namespace="staging"}
        values: 1x20
      - series: hookfleet_role_up{role="api",namespace="staging"}
        values: 1x20
      - series: hookfleet_role_up{role="dispatcher",namespace="live"}
        values: 1x9 stale
    alert_rule_test:
      - {eval_time: 11m, alertname: HookfleetRoleGone, exp_alerts: []}
      - eval_time: 13m
        alertname: HookfleetRoleGone
        exp_alerts:
          - exp_labels: {severity: critical, namespace: live, role: dispatcher}
            exp_annotations:
              summary: No dispatcher is running.
              runbook_url: docs/runbook.md#hookfleetrolegone

  - name: one process that stays unready fires, and a start-up does not
    interval: 1m
    input_series:
      - series: hookfleet_role_ready{role="recorder",instance="a"}
        values: 0x10
      - series: hookfleet_role_ready{role="recorder",instance="b"}
        values: 1x10
      - series: hookfleet_role_ready{role="api"}
        values: 1 1 1 1 0 0 0 1x5
    alert_rule_test:
      - eval_time: 6m
        alertname: HookfleetRoleNotReady
        exp_alerts:
          - exp_labels: {severity: warning, role: recorder}
            exp_annotations:
              summary: A process's recorder role is not ready.
              runbook_url: docs/runbook.md#hookfleetrolenotready

  - name: lasting lag fires once however many measure it, and a rebalance does not
    interval: 1m
    input_series:
      - series: hookfleet_unread_seconds{group="p.dispatcher",instance="a"}
        values: 0+60x30
      - series: hookfleet_unread_seconds{group="p.dispatcher",instance="b"}
        values: 0+59x30
      - series: hookfleet_unfinished_seconds{group="p.dispatcher"}
        values: 0+60x30
      - series: hookfleet_unread_seconds{group="p.producer"}
        values: 0x5 20 20 0x20
      - series: hookfleet_unread_seconds{group="p.recorder"}
        values: 100x30
    alert_rule_test:
      - {eval_time: 5m, alertname: HookfleetUnreadLag, exp_alerts: []}
      - eval_time: 7m
        alertname: HookfleetUnreadLag
        exp_alerts:
          - exp_labels: {severity: critical, group: p.dispatcher}
            exp_annotations:
              summary: p.dispatcher is 7m 0s behind.
              runbook_url: docs/runbook.md#hookfleetunreadlag
      - {eval_time: 30m, alertname: HookfleetUnfinishedWork, exp_alerts: []}

  - name: a transaction that stays open fires, and short ones do not
    interval: 1m
    input_series:
      - series: hookfleet_transaction_blocked_seconds{group="p.producer"}
        values: 5x9 60+60x10
    alert_rule_test:
      - {eval_time: 9m, alertname: HookfleetOpenTransaction, exp_alerts: []}
      - eval_time: 12m
        alertname: HookfleetOpenTransaction
        exp_alerts:
          - exp_labels: {severity: critical, group: p.producer}
            exp_annotations:
              summary: An emitter's transaction has held p.producer up for 3m 0s.
              runbook_url: docs/runbook.md#hookfleetopentransaction

  - name: a record that is never finished fires, and hanging requests do not
    interval: 1m
    input_series:
      - series: hookfleet_unfinished_seconds{group="p.producer"}
        values: 0+60x30
      - series: hookfleet_unread_seconds{group="p.producer"}
        values: 0x30
      - series: hookfleet_unfinished_seconds{group="p.dispatcher"}
        values: 100x30
      - series: hookfleet_unread_seconds{group="p.dispatcher"}
        values: 0x30
    alert_rule_test:
      - {eval_time: 22m, alertname: HookfleetUnreadLag, exp_alerts: []}
      - eval_time: 22m
        alertname: HookfleetUnfinishedWork
        exp_alerts:
          - exp_labels: {severity: warning, group: p.producer}
            exp_annotations:
              summary: p.producer has read a record and not finished it.
              runbook_url: docs/runbook.md#hookfleetunfinishedwork

  - name: overdue retries fire, and waiting ones do not
    interval: 1m
    input_series:
      - series: hookfleet_retry_waiting_records{topic="p.retry.6h"}
        values: 1000000x20
      - series: hookfleet_scheduler_overdue_seconds{group="p.scheduler"}
        values: 0x9 60+60x10
    alert_rule_test:
      - {eval_time: 9m, alertname: HookfleetSchedulerOverdue, exp_alerts: []}
      - eval_time: 15m
        alertname: HookfleetSchedulerOverdue
        exp_alerts:
          - exp_labels: {severity: critical, group: p.scheduler}
            exp_annotations:
              summary: Retries are 6m 0s overdue.
              runbook_url: docs/runbook.md#hookfleetscheduleroverdue

  - name: history that is minutes behind fires
    interval: 1m
    input_series:
      - series: hookfleet_history_delay_seconds{group="p.recorder"}
        values: 30x9 120x10
    alert_rule_test:
      - {eval_time: 14m, alertname: HookfleetHistoryBehind, exp_alerts: []}
      - eval_time: 15m
        alertname: HookfleetHistoryBehind
        exp_alerts:
          - exp_labels: {severity: warning, group: p.recorder}
            exp_annotations:
              summary: History is 2m 0s behind.
              runbook_url: docs/runbook.md#hookfleethistorybehind

  - name: lag is unknown only once no process measures it
    interval: 1m
    input_series:
      - series: hookfleet_lag_measured_timestamp_seconds{instance="never"}
        values: 0x20
      - series: hookfleet_lag_measured_timestamp_seconds{instance="a"}
        values: 0+60x10 600x10
    alert_rule_test:
      - {eval_time: 10m, alertname: HookfleetLagUnknown, exp_alerts: []}
      - eval_time: 15m
        alertname: HookfleetLagUnknown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No process can measure lag, so the lag alerts are blind.
              runbook_url: docs/runbook.md#hookfleetlagunknown

  - name: a loss fires for an hour, even one from before the first scrape
    interval: 1m
    input_series:
      - series: hookfleet_records_lost_total{role="producer"}
        values: _x5 7x90
      - series: hookfleet_records_lost_total{role="recorder"}
        values: 0x4 3x90
      - series: hookfleet_records_lost_total{role="dispatcher"}
        values: 0x90
    alert_rule_test:
      - {eval_time: 4m, alertname: HookfleetRecordsLost, exp_alerts: []}
      - eval_time: 6m
        alertname: HookfleetRecordsLost
        exp_alerts:
          - exp_labels: {severity: critical, role: producer}
            exp_annotations:
              summary: Kafka removed records before the producer had read them.
              runbook_url: docs/runbook.md#hookfleetrecordslost
          - exp_labels: {severity: critical, role: recorder}
            exp_annotations:
              summary: Kafka removed records before the recorder had read them.
              runbook_url: docs/runbook.md#hookfleetrecordslost
      - {eval_time: 70m, alertname: HookfleetRecordsLost, exp_alerts: []}

  - name: a dead record fires for a quarter of an hour
    interval: 1m
    input_series:
      - series: hookfleet_dead_records_total{role="producer"}
        values: 0x4 1x30
    alert_rule_test:
      - {eval_time: 4m, alertname: HookfleetDeadRecords, exp_alerts: []}
      - eval_time: 5m
        alertname: HookfleetDeadRecords
        exp_alerts:
          - exp_labels: {severity: warning, role: producer}
            exp_annotations:
              summary: The producer sends unusable records to the dead topic.
              runbook_url: docs/runbook.md#hookfleetdeadrecords
      - {eval_time: 21m, alertname: HookfleetDeadRecords, exp_alerts: []}

  - name: an outbox that does not drain fires
    interval: 1m
    input_series:
      - series: hookfleet_outbox_oldest_age_seconds
        values: 1x4 120x10
    alert_rule_test:
      - {eval_time: 6m, alertname: HookfleetOutboxStuck, exp_alerts: []}
      - eval_time: 7m
        alertname: HookfleetOutboxStuck
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A resend or test event has waited 2m 0s for Kafka.
              runbook_url: docs/runbook.md#hookfleetoutboxstuck

  - name: a backlog behind working endpoints fires, and one behind broken ones does not
    interval: 1m
    input_series:
      - series: hookfleet_deferred_deliveries{cause="failing"}
        values: 500000x80
      - series: hookfleet_deferred_deliveries{cause="paused"}
        values: 500000x80
      - series: hookfleet_deferred_deliveries{cause="busy",instance="a"}
        values: 6000x80
      - series: hookfleet_deferred_deliveries{cause="rate",instance="b"}
        values: 0x39 6000x40
    alert_rule_test:
      - {eval_time: 39m, alertname: HookfleetDeferredBacklog, exp_alerts: []}
      - {eval_time: 39m, alertname: HookfleetCannotSend, exp_alerts: []}
      - eval_time: 70m
        alertname: HookfleetDeferredBacklog
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 12000 deliveries wait for endpoints that work, but too slowly.
              runbook_url: docs/runbook.md#hookfleetdeferredbacklog

  - name: a long wait for a share fires, and any backlog does before it expires
    interval: 1m
    input_series:
      - series: hookfleet_backlog_oldest_seconds{cause="share"}
        values: 20x19 600x20
      - series: hookfleet_backlog_oldest_seconds{cause="pause"}
        values: 200000x19 219600x20
    alert_rule_test:
      - {eval_time: 19m, alertname: HookfleetSharesExhausted, exp_alerts: []}
      - {eval_time: 19m, alertname: HookfleetBacklogExpiring, exp_alerts: []}
      - eval_time: 30m
        alertname: HookfleetSharesExhausted
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Deliveries have waited 10m 0s for other accounts' turn.
              runbook_url: docs/runbook.md#hookfleetsharesexhausted
      - eval_time: 30m
        alertname: HookfleetBacklogExpiring
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: A delivery has been parked for 2d 13h 0m 0s, and expires at 3d.
              runbook_url: docs/runbook.md#hookfleetbacklogexpiring

  - name: a lasting fault of our own fires
    interval: 1m
    input_series:
      - series: hookfleet_deferred_deliveries{cause="fault"}
        values: 4 4 0 0 0 3x10
    alert_rule_test:
      - {eval_time: 6m, alertname: HookfleetCannotSend, exp_alerts: []}
      - eval_time: 10m
        alertname: HookfleetCannotSend
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A fault on hookfleet's side holds back 3 deliveries.
              runbook_url: docs/runbook.md#hookfleetcannotsend

  - name: failures fire when they are most of real traffic
    interval: 1m
    input_series:
      - series: hookfleet_attempts_total{namespace="broken",outcome="2xx"}
        values: 0+150x30
      - series: hookfleet_attempts_total{namespace="broken",outcome="dns"}
        values: 0+450x30
      - series: hookfleet_attempts_total{namespace="usual",outcome="2xx"}
        values: 0+450x30
      - series: hookfleet_attempts_total{namespace="usual",outcome="dns"}
        values: 0+150x30
      - series: hookfleet_attempts_total{namespace="quiet",outcome="2xx"}
        values: 0+0x30
      - series: hookfleet_attempts_total{namespace="quiet",outcome="dns"}
        values: 0+6x30
    alert_rule_test:
      - eval_time: 20m
        alertname: HookfleetMostAttemptsFail
        exp_alerts:
          - exp_labels: {severity: warning, namespace: broken}
            exp_annotations:
              summary: 75% of attempts fail.
              runbook_url: docs/runbook.md#hookfleetmostattemptsfail

  - name: endless rebalances fire, and an upgrade does not
    interval: 1m
    input_series:
      - series: hookfleet_rebalances_total{role="dispatcher"}
        values: 0+1x40
      - series: hookfleet_rebalances_total{role="producer"}
        values: 0x14 4 8 12x25
    alert_rule_test:
      - eval_time: 26m
        alertname: HookfleetRebalancing
        exp_alerts:
          - exp_labels: {severity: warning, role: dispatcher}
            exp_annotations:
              summary: The dispatcher group keeps moving its partitions.
              runbook_url: docs/runbook.md#hookfleetrebalancing

  - name: the API's own errors fire, and its callers' do not
    interval: 1m
    input_series:
      - series: hookfleet_api_requests_total{namespace="broken",status="200"}
        values: 0+90x10
      - series: hookfleet_api_requests_total{namespace="broken",status="503"}
        values: 0+10x10
      - series: hookfleet_api_requests_total{namespace="misused",status="200"}
        values: 0+90x10
      - series: hookfleet_api_requests_total{namespace="misused",status="404"}
        values: 0+10x10
    alert_rule_test:
      - eval_time: 8m
        alertname: HookfleetApiErrors
        exp_alerts:
          - exp_labels: {severity: critical, namespace: broken}
            exp_annotations:
              summary: The API answers 10% of requests with a 5xx.
              runbook_url: docs/runbook.md#hookfleetapierrors
