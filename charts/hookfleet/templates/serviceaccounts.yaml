{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
{{- $own := include "hookfleet.metadata" (dict "root" . "annotations" .Values.serviceAccount.annotations) | fromYaml }}
{{- $_ := set $own.metadata "name" (.Values.serviceAccount.name | default $own.metadata.name) }}
{{ toYaml $own }}
automountServiceAccountToken: false
{{- if include "hookfleet.migrates" . }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "hookfleet.metadata" (dict "root" . "role" "migration" "annotations" .Values.serviceAccount.annotations) }}
automountServiceAccountToken: false
{{- end }}
{{- end }}
