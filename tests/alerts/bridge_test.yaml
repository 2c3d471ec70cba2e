# promtool test rules tests/alerts/bridge_test.yaml
rule_files:
  - ../../charts/hookfleet/files/alerts/bridge.yaml

tests:
  - name: lasting lag fires, and one old record that is soon read does not
    interval: 1m
    input_series:
      - series: hookfleet_bridge_lag_seconds{source="stuck"}
        values: 130+60x10
      - series: hookfleet_bridge_lag_seconds{source="late"}
        values: 0 0 0 0 0 9000 9000 0
    alert_rule_test:
      - eval_time: 1m
        alertname: HookfleetBridgeBehind
        exp_alerts: []
      - eval_time: 6m
        alertname: HookfleetBridgeBehind
        exp_alerts:
          - exp_labels: {severity: critical, source: stuck}
            exp_annotations:
              summary: The bridge is over 2 minutes behind on stuck.
              runbook_url: docs/bridge.md#hookfleetbridgebehind

  - name: a source that no replica measures fires, and one that some replica does is quiet
    interval: 1m
    input_series:
      - series: hookfleet_bridge_records_total{source="blind",instance="a"}
        values: 0x10
      - series: hookfleet_bridge_records_total{source="seen",instance="a"}
        values: 0x10
      - series: hookfleet_bridge_lag_seconds{source="seen",instance="b"}
        values: 0x10
    alert_rule_test:
      - eval_time: 1m
        alertname: HookfleetBridgeLagUnknown
        exp_alerts: []
      - eval_time: 6m
        alertname: HookfleetBridgeLagUnknown
        exp_alerts:
          - exp_labels: {severity: warning, source: blind}
            exp_annotations:
              summary: No bridge can measure the lag of blind.
              runbook_url: docs/bridge.md#hookfleetbridgelagunknown

  - name: a registry that stays away fires, and its restart does not
    interval: 1m
    input_series:
      - series: hookfleet_bridge_registry_down{source="down"}
        values: 1x10
      - series: hookfleet_bridge_registry_down{source="blip"}
        values: 0 0 0 0 0 1 1 0
    alert_rule_test:
      - eval_time: 1m
        alertname: HookfleetBridgeRegistryDown
        exp_alerts: []
      - eval_time: 6m
        alertname: HookfleetBridgeRegistryDown
        exp_alerts:
          - exp_labels: {severity: critical, source: down}
            exp_annotations:
              summary: The source down waits for its Schema Registry.
              runbook_url: docs/bridge.md#hookfleetbridgeregistrydown
