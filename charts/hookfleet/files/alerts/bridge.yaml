# Prometheus rules for the bridge. Every replica measures the same sources, hence max() over gauges.
# The fleet's rules also cover it: one that is gone, is not ready, or meets unusable records.
groups:
  - name: hookfleet-bridge
    rules:
      - alert: HookfleetBridgeBehind
        expr: max by (namespace, source) (hookfleet_bridge_lag_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The bridge is over 2 minutes behind on {{ $labels.source }}."
          runbook_url: docs/bridge.md#hookfleetbridgebehind

      - alert: HookfleetBridgeLagUnknown
        expr: |
          group by (namespace, source) (hookfleet_bridge_records_total)
          unless group by (namespace, source) (hookfleet_bridge_lag_seconds)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No bridge can measure the lag of {{ $labels.source }}."
          runbook_url: docs/bridge.md#hookfleetbridgelagunknown

      - alert: HookfleetBridgeRegistryDown
        expr: max by (namespace, source) (hookfleet_bridge_registry_down) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The source {{ $labels.source }} waits for its Schema Registry."
          runbook_url: docs/bridge.md#hookfleetbridgeregistrydown
