{{- if include "hookfleet.migrates" . }}
{{- $this := dict "root" . "role" "migration" }}
{{- $values := include "hookfleet.values" $this | fromJson }}
{{- $args := list "migrate" (print "--wait=" $values.wait) }}
{{- $container := dict "args" (ternary $args (append $args "--no-topics") $values.createTopics) }}
apiVersion: batch/v1
kind: Job
{{ include "hookfleet.metadata" (dict "root" . "role" "migration" "annotations" (dict "helm.sh/hook-weight" "0")) }}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        {{- include "hookfleet.labels" (dict "root" . "role" "migration" "labels" $values.podLabels) | nindent 8 }}
      {{- with $values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      restartPolicy: Never
      {{- include "hookfleet.podSpec" (set $this "container" $container) | nindent 6 }}
{{- end }}
