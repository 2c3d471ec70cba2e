{{/* Names and labels. A template that takes a dict wants "root" and "role" in it. */}}

{{- define "hookfleet.name" -}}
{{ .Values.nameOverride | default .Chart.Name }}
{{- end }}

{{/* Leaves room for the longest suffix within 63 characters. */}}
{{- define "hookfleet.fullname" -}}
{{- $name := include "hookfleet.name" . }}
{{- $joined := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) }}
{{- .Values.fullnameOverride | default $joined | replace "." "-" | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "hookfleet.objectName" -}}
{{ include "hookfleet.fullname" .root }}{{ with .role }}-{{ . }}{{ end }}
{{- end }}

{{/* Without a role, selects every pod of the release. */}}
{{- define "hookfleet.selector" -}}
app.kubernetes.io/name: {{ include "hookfleet.name" .root | quote }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .role }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{/* "labels" adds more; none can replace a label that selectors depend on. */}}
{{- define "hookfleet.labels" -}}
{{- $chart := .root.Chart }}
{{- $standard := dict
      "helm.sh/chart" (printf "%s-%s" $chart.Name $chart.Version | replace "+" "_")
      "app.kubernetes.io/version" $chart.AppVersion
      "app.kubernetes.io/managed-by" .root.Release.Service }}
{{- $selector := include "hookfleet.selector" . | fromYaml }}
{{- merge $selector $standard (.labels | default dict) .root.Values.commonLabels | toYaml }}
{{- end }}

{{/* Also takes "labels" and "annotations". Whatever belongs to the migration is a hook, since it
     must exist before the release's own objects do. */}}
{{- define "hookfleet.metadata" -}}
{{- $annotations := deepCopy (.annotations | default dict) }}
{{- if eq (.role | default "") "migration" }}
{{- $annotations = merge $annotations (dict
      "helm.sh/hook" "pre-install,pre-upgrade"
      "helm.sh/hook-weight" "-1"
      "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") }}
{{- end -}}
metadata:
  name: {{ include "hookfleet.objectName" . }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "hookfleet.labels" . | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- define "hookfleet.image" -}}
{{- with .Values.image }}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}
