{{- range $role := include "hookfleet.roles" . | fromJsonArray }}
{{- $this := dict "root" $ "role" $role }}
{{- $values := include "hookfleet.values" $this | fromJson }}
{{- $selector := include "hookfleet.selector" $this | fromYaml }}
{{- $env := list (dict "name" "HOOKFLEET_OPS_LISTEN" "value" (print $.Values.listenHost ":9464")) }}
{{- if include "hookfleet.takesRequests" $this }}
{{- $env = append $env (dict "name" "HOOKFLEET_LISTEN" "value" (print $.Values.listenHost ":8080")) }}
{{- end }}
{{- if include "hookfleet.listensInPublic" $this }}
{{- $env = append $env (dict "name" "HOOKFLEET_PUBLIC_LISTEN" "value" (print $.Values.listenHost ":8081")) }}
{{- end }}
{{- $container := include "hookfleet.roleContainer" $this | fromYaml }}
{{- $checksum := dict "checksum/secrets" (include "hookfleet.inlineSecrets" $this | sha256sum) }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "hookfleet.metadata" $this }}
spec:
  {{- if eq $values.autoscaling.mode "none" }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "hookfleet.labels" (dict "root" $ "role" $role "labels" $values.podLabels) | nindent 8 }}
      annotations:
        {{- merge $checksum $values.podAnnotations | toYaml | nindent 8 }}
    spec:
      terminationGracePeriodSeconds: {{ $values.terminationGracePeriodSeconds }}
      {{- with $values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ set . "labelSelector" (.labelSelector | default (dict "matchLabels" $selector)) | toJson }}
        {{- end }}
      {{- end }}
      {{- include "hookfleet.podSpec" (dict "root" $ "role" $role "container" $container "env" $env) | nindent 6 }}
{{- if $values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "hookfleet.metadata" $this }}
spec:
  maxUnavailable: {{ $values.podDisruptionBudget.maxUnavailable }}
  # An outage of Kafka or PostgreSQL makes every pod unready, and must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
{{- end }}
{{- end }}
