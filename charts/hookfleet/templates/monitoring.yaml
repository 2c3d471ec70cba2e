{{- $metrics := dict "root" . "role" "metrics" }}
apiVersion: v1
kind: Service
{{ include "hookfleet.metadata" $metrics }}
spec:
  clusterIP: None
  # A pod that waits for Kafka or PostgreSQL is the one whose metrics are wanted.
  publishNotReadyAddresses: true
  ports:
    - {name: ops, port: 9464, targetPort: ops}
  selector:
    {{- include "hookfleet.selector" (dict "root" .) | nindent 4 }}
{{- with and .Values.monitoring.serviceMonitor.enabled .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "hookfleet.metadata" (dict "root" $ "labels" .labels) }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "hookfleet.selector" $metrics | nindent 6 }}
  endpoints:
    - port: ops
      interval: {{ .interval }}
      {{- pick . "relabelings" "metricRelabelings" | toYaml | nindent 6 }}
{{- end }}
{{- with and .Values.monitoring.prometheusRule.enabled .Values.monitoring.prometheusRule }}
{{- $groups := list }}
{{- range $part := list "fleet" "bridge" "inbox" }}
{{- if (get $.Values $part).enabled }}
{{- $path := printf "files/alerts/%s.yaml" $part }}
{{- $groups = concat $groups (($.Files.Get $path | fromYaml).groups | required (print $path " has no groups")) }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "hookfleet.metadata" (dict "root" $ "labels" .labels) }}
spec:
  groups:
    {{- toYaml $groups | replace "runbook_url: docs/" (printf "runbook_url: %s/" (trimSuffix "/" .docsUrl)) | nindent 4 }}
{{- end }}
{{- with and .Values.monitoring.dashboard.enabled .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
{{ include "hookfleet.metadata" (dict "root" $ "role" "dashboard" "labels" .labels "annotations" .annotations) }}
data:
  hookfleet.json: |
    {{- $.Files.Get "files/dashboard.json" | required "files/dashboard.json is missing" | nindent 4 }}
{{- end }}
