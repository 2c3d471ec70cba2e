{{- /* One Secret for the roles, and one for the migration, which runs before the first exists. */}}
{{- $owners := dict "" (include "hookfleet.roles" . | fromJsonArray) }}
{{- if include "hookfleet.migrates" . }}
{{- $_ := set $owners "migration" (list "migration") }}
{{- end }}
{{- range $owner, $roles := $owners }}
{{- $files := dict }}
{{- range $roles }}
{{- $files = merge $files (include "hookfleet.inlineSecrets" (dict "root" $ "role" .) | fromJson) }}
{{- end }}
{{- if $files }}
---
apiVersion: v1
kind: Secret
{{ include "hookfleet.metadata" (dict "root" $ "role" $owner) }}
data:
  {{- range $name, $content := $files }}
  {{ $name }}: {{ b64enc $content | quote }}
  {{- end }}
{{- end }}
{{- end }}
