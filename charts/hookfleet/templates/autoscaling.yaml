{{- range $role := include "hookfleet.roles" . | fromJsonArray }}
{{- $this := dict "root" $ "role" $role }}
{{- $scaling := (include "hookfleet.values" $this | fromJson).autoscaling }}
{{- $most := int $scaling.maxReplicas }}
{{- if not (or (include "hookfleet.takesRequests" $this) (eq $role "bridge")) }}
{{- /* A consumer without a partition has nothing to do. The bridge's are not the fleet's. */}}
{{- $most = min $most $.Values.kafka.partitions }}
{{- end }}
{{- $least := min $scaling.minReplicas $most }}
{{- if eq $scaling.mode "cpu" }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
{{ include "hookfleet.metadata" $this }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "hookfleet.objectName" $this }}
  minReplicas: {{ $least }}
  maxReplicas: {{ $most }}
  behavior:
    {{- toYaml $scaling.behavior | nindent 4 }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $scaling.targetCPUUtilization }}}
{{- else if eq $scaling.mode "lag" }}
{{- $matchers := list (printf "group=\"%s.%s\"" $.Values.kafka.topicPrefix $role) }}
{{- $query := "max(hookfleet_unread_records{%s})" }}
{{- if eq $role "bridge" }}
{{- $matchers = list (printf "namespace=%q" $.Release.Namespace) }}
{{- $query = "sum(max by (source) (hookfleet_bridge_unread_records{%s}))" }}
{{- end }}
{{- range $name, $value := $.Values.keda.matchLabels }}
{{- $matchers = append $matchers (printf "%s=%q" $name $value) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
{{ include "hookfleet.metadata" $this }}
spec:
  scaleTargetRef:
    name: {{ include "hookfleet.objectName" $this }}
  minReplicaCount: {{ $least }}
  maxReplicaCount: {{ $most }}
  advanced:
    horizontalPodAutoscalerConfig:
      name: {{ include "hookfleet.objectName" $this }}-lag
      behavior:
        {{- toYaml $scaling.behavior | nindent 8 }}
  triggers:
    # KEDA's Kafka trigger reads committed offsets, which one hanging request holds back.
    - type: prometheus
      metadata:
        serverAddress: {{ quote $.Values.keda.prometheusUrl }}
        query: {{ printf $query (join "," $matchers) | quote }}
        threshold: {{ int $scaling.targetUnreadRecords | quote }}
        # A missing series must hold the size, and not pass for an empty topic.
        ignoreNullValues: "false"
        {{- with $.Values.keda.authModes }}
        authModes: {{ quote . }}
        {{- end }}
      {{- with $.Values.keda.authenticationRef }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
{{- end }}
{{- end }}
