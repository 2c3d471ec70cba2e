{{/* The pod spec of every role, the migration and the test. "container" holds what is particular
     to the one container, and "env" its further variables. */}}
{{- define "hookfleet.podSpec" -}}
{{- $values := include "hookfleet.values" . | fromJson }}
{{- $volumes := include "hookfleet.volumes" . | fromJsonArray }}
{{- $mounts := list }}
{{- range $volumes }}
{{- $mounts = append $mounts (dict "name" .name "mountPath" (print "/etc/hookfleet/" .name) "readOnly" (not .emptyDir)) }}
{{- end }}
{{- $replaced := dict }}
{{- range $values.extraEnv }}
{{- $_ := set $replaced .name true }}
{{- end }}
{{- $env := list }}
{{- range concat (include "hookfleet.env" . | fromJsonArray) (.env | default list) }}
{{- if not (hasKey $replaced .name) }}
{{- $env = append $env . }}
{{- end }}
{{- end -}}
automountServiceAccountToken: false
enableServiceLinks: {{ include "hookfleet.exemptsTest" . | default false }}
{{- with .root.Values.serviceAccount }}
{{- if and .create (eq $.role "migration") }}
serviceAccountName: {{ include "hookfleet.objectName" $ }}
{{- else if or .create .name }}
serviceAccountName: {{ .name | default (include "hookfleet.fullname" $.root) }}
{{- end }}
{{- end }}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
securityContext:
  {{- toYaml $values.podSecurityContext | nindent 2 }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" "initContainers" }}
{{- with get $values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
containers:
  - name: {{ .role }}
    image: {{ include "hookfleet.image" .root | quote }}
    imagePullPolicy: {{ .root.Values.image.pullPolicy }}
    {{- toYaml .container | nindent 4 }}
    env:
      {{- concat $env $values.extraEnv | toYaml | nindent 6 }}
    terminationMessagePolicy: FallbackToLogsOnError
    securityContext:
      {{- toYaml $values.securityContext | nindent 6 }}
    resources:
      {{- toYaml $values.resources | nindent 6 }}
    {{- with concat $mounts $values.extraVolumeMounts }}
    volumeMounts:
      {{- toYaml . | nindent 6 }}
    {{- end }}
{{- with concat $volumes $values.extraVolumes }}
volumes:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* What is particular to a role's container. */}}
{{- define "hookfleet.roleContainer" -}}
args: [{{ .role }}]
{{- with and (include "hookfleet.hasFile" .) (get .root.Values .role).envSecret }}
envFrom:
  - secretRef: {name: {{ quote . }}}
{{- end }}
ports:
  - {name: ops, containerPort: 9464}
{{- if include "hookfleet.takesRequests" . }}
  - {name: http, containerPort: 8080}
{{- if include "hookfleet.listensInPublic" . }}
  - {name: public, containerPort: 8081}
{{- end }}
lifecycle:
  preStop:
    exec: {command: [sleep, "5"]} # requests keep coming until every Service proxy has caught up
{{- end }}
startupProbe:
  httpGet: {path: /healthz, port: ops}
  periodSeconds: 1
  failureThreshold: 60
livenessProbe:
  httpGet: {path: /healthz, port: ops}
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /readyz, port: ops}
  periodSeconds: 5
  timeoutSeconds: 3
{{- end }}
