{{/* How values reach a process: settings as variables, secrets as files. */}}

{{- define "hookfleet.variable" -}}
HOOKFLEET_{{ snakecase . | upper }}
{{- end }}

{{- define "hookfleet.env" -}}
{{- $values := .root.Values }}
{{- $settings := merge (deepCopy $values.settings) (pick $values.kafka "topicPrefix" "partitions" "replicationFactor") }}
{{- $_ := set $settings "kafkaBrokers" $values.kafka.brokers }}
{{- $_ := set $settings "flushOneReplica" (toString $values.kafka.flushOneReplica) }}
{{- $_ := set $settings "kafkaTokenFile" $values.kafka.tokenFile }}
{{- $_ := set $settings "bridgeConfig" "/etc/hookfleet/secrets/bridge.json" }}
{{- $_ := set $settings "inboxConfig" "/etc/hookfleet/secrets/inbox.json" }}
{{- $_ := set $settings "consoleConfig" (and $values.console "/etc/hookfleet/secrets/console.json") }}
{{- with and $values.tracing.endpoint $values.tracing }}
{{- $_ := set $settings "otelExporterOtlpEndpoint" .endpoint }}
{{- $_ := set $settings "otelServiceName" .serviceName }}
{{- $_ := set $settings "otelTracesSampler" (ternary "parentbased_traceidratio" "traceidratio" .followParent) }}
{{- $_ := set $settings "otelTracesSamplerArg" (toString .ratio) }}
{{- end }}
{{- /* The kubelet would expand $(NAME) and shorten $$. */}}
{{- $_ := set $settings "defaultAccount" (replace "$" "$$" $settings.defaultAccount) }}
{{- $_ := set $settings "noticeAccount" (replace "$" "$$" (default "" $settings.noticeAccount)) }}
{{- if include "hookfleet.exemptsTest" . }}
{{- $address := printf "$(%s_HOST)" (include "hookfleet.testService" .root) }}
{{- $_ := set $settings "allowNetworks" (append $settings.allowNetworks $address) }}
{{- end }}
{{- $env := list }}
{{- range $name := include "hookfleet.uses" . | fromJsonArray }}
{{- $variable := include "hookfleet.variable" $name }}
{{- $secret := get $values.secrets $name }}
{{- $value := get $settings $name }}
{{- if and $secret (or $secret.existingSecret $secret.value) }}
{{- $suffix := ternary "" "_FILE" (has $name (list "kafkaConfig" "caFile" "webhookDefaults")) }}
{{- $env = append $env (dict "name" (print $variable $suffix) "value" (print "/etc/hookfleet/secrets/" (kebabcase $name))) }}
{{- else if $value }}
{{- $text := ternary (toJson $value) (join "," $value) (kindIs "float64" $value) }}
{{- $env = append $env (dict "name" $variable "value" $text) }}
{{- end }}
{{- end }}
{{- if include "hookfleet.usesKerberos" . }}
{{- $env = append $env (dict "name" "KRB5_CONFIG" "value" "/etc/hookfleet/kafka/krb5.conf") }}
{{- $env = append $env (dict "name" "KRB5CCNAME" "value" "FILE:/etc/hookfleet/tickets/cache") }}
{{- end }}
{{- toJson $env }}
{{- end }}

{{- define "hookfleet.usesKerberos" -}}
{{ if and .root.Values.kafka.kerberos (has "kafkaBrokers" (include "hookfleet.uses" . | fromJsonArray)) }}true{{ end }}
{{- end }}

{{- define "hookfleet.exemptsTest" -}}
{{ if and (include "hookfleet.testReceives" .root) (has .role (list "dispatcher" "test")) }}true{{ end }}
{{- end }}

{{/* Begins the variables in which the kubelet gives the address of the test's Service. */}}
{{- define "hookfleet.testService" -}}
{{ include "hookfleet.fullname" . | upper | replace "-" "_" }}_TEST_SERVICE
{{- end }}

{{/* The secrets that a role uses and that were given as values, by file name. */}}
{{- define "hookfleet.inlineSecrets" -}}
{{- $files := dict }}
{{- range $name := include "hookfleet.uses" . | fromJsonArray }}
{{- with dig $name "value" "" $.root.Values.secrets }}
{{- $_ := set $files (kebabcase $name) . }}
{{- end }}
{{- end }}
{{- with and (include "hookfleet.hasFile" .) (get .root.Values .role).config }}
{{- $_ := set $files (print $.role ".json") (toPrettyJson .) }}
{{- end }}
{{- with and (eq .role "api") .root.Values.console }}
{{- $_ := set $files "console.json" (toPrettyJson .) }}
{{- end }}
{{- toJson $files }}
{{- end }}

{{/* Volumes, each of which is mounted at /etc/hookfleet/NAME. */}}
{{- define "hookfleet.volumes" -}}
{{- $values := .root.Values }}
{{- $uses := include "hookfleet.uses" . | fromJsonArray }}
{{- $sources := list }}
{{- range $name := $uses }}
{{- with dig $name "existingSecret" "" $values.secrets }}
{{- $item := dict "key" (get $values.secrets $name).key "path" (kebabcase $name) }}
{{- $sources = append $sources (dict "secret" (dict "name" . "items" (list $item))) }}
{{- end }}
{{- end }}
{{- $own := include "hookfleet.objectName" (dict "root" .root "role" (ternary .role "" (eq .role "migration"))) }}
{{- range $file, $_ := include "hookfleet.inlineSecrets" . | fromJson }}
{{- $sources = append $sources (dict "secret" (dict "name" $own "items" (list (dict "key" $file "path" $file)))) }}
{{- end }}
{{- with and (include "hookfleet.hasFile" .) (get $values .role).existingConfigSecret }}
{{- $item := dict "key" (print $.role ".json") "path" (print $.role ".json") }}
{{- $sources = append $sources (dict "secret" (dict "name" . "items" (list $item))) }}
{{- end }}
{{- /* libpq refuses a key that others can read. */}}
{{- $mode := 0440 }}
{{- $volumes := list }}
{{- if $sources }}
{{- $volumes = append $volumes (dict "name" "secrets" "projected" (dict "defaultMode" $mode "sources" $sources)) }}
{{- end }}
{{- range $name, $setting := dict "kafka" "kafkaBrokers" "database" "databaseUrl" }}
{{- with and (has $setting $uses) (get $values $name).filesSecret }}
{{- $volumes = append $volumes (dict "name" $name "secret" (dict "defaultMode" $mode "secretName" .)) }}
{{- end }}
{{- end }}
{{- if include "hookfleet.usesKerberos" . }}
{{- $volumes = append $volumes (dict "name" "tickets" "emptyDir" (dict "medium" "Memory" "sizeLimit" "1Mi")) }}
{{- end }}
{{- toJson $volumes }}
{{- end }}
