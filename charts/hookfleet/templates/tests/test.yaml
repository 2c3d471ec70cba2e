{{- if .Values.test.enabled }}
{{- $this := dict "root" . "role" "test" }}
{{- $values := include "hookfleet.values" $this | fromJson }}
{{- $env := list (dict "name" "TIMEOUT" "value" (toString (int $values.timeoutSeconds))) }}
{{- range $role := include "hookfleet.roles" . | fromJsonArray }}
{{- $other := dict "root" $ "role" $role }}
{{- if include "hookfleet.takesRequests" $other }}
{{- $url := printf "http://%s:%d" (include "hookfleet.objectName" $other) (int (get $.Values $role).service.port) }}
{{- $env = append $env (dict "name" (print (upper $role) "_URL") "value" $url) }}
{{- end }}
{{- end }}
{{- /* The kubelet would expand $(NAME) and shorten $$ in a command. */}}
{{- $container := dict "command" (list "bash" "-c" (.Files.Get "files/test.sh" | replace "$" "$$")) }}
{{- if include "hookfleet.testReceives" . }}
{{- range list "HOST" "PORT" }}
{{- $env = append $env (dict "name" (print "RECEIVER_" .) "value" (printf "$(%s_%s)" (include "hookfleet.testService" $) .)) }}
{{- end }}
{{- $env = append $env (dict "name" "HOOKFLEET_LISTEN" "value" (print .Values.listenHost ":8080")) }}
{{- $_ := set $container "ports" (list (dict "name" "receiver" "containerPort" 8080)) }}
---
# Not a hook: its address must be known when the dispatchers start.
apiVersion: v1
kind: Service
{{ include "hookfleet.metadata" $this }}
spec:
  publishNotReadyAddresses: true
  ports:
    - {name: receiver, port: 8080, targetPort: receiver}
  selector:
    {{- include "hookfleet.selector" $this | nindent 4 }}
{{- end }}
{{- $env = concat $env (list (dict "name" "ACCOUNT" "value" $values.account) (dict "name" "RECEIVER_URL" "value" $values.url)) }}
{{- $annotations := merge (dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation") $values.podAnnotations }}
---
apiVersion: v1
kind: Pod
{{ include "hookfleet.metadata" (dict "root" . "role" "test" "labels" $values.podLabels "annotations" $annotations) }}
spec:
  restartPolicy: Never
  {{- include "hookfleet.podSpec" (dict "root" . "role" "test" "container" $container "env" $env) | nindent 2 }}
{{- end }}
