{{/* What each kind of pod is given. `./dev chart` holds this against `hookfleet ROLE --help`. */}}
{{- define "hookfleet.uses" -}}
{{- $kafka := list "kafkaBrokers" "kafkaConfig" "kafkaTokenFile" "topicPrefix" "retryDelays" }}
{{- $outbound := list "allowNetworks" "caFile" "proxy" "proxyResolves" "dnsServers" }}
{{- $spans := list "otelExporterOtlpEndpoint" "otelExporterOtlpHeaders" "otelServiceName" "otelTracesSampler" "otelTracesSamplerArg" }}
{{- $uses := dict
      "producer"   (concat $kafka $spans (list "databaseUrl" "defaultAccount" "unknownAccounts"))
      "dispatcher" (concat $kafka $spans $outbound (list "databaseUrl" "secretKey" "maxSockets" "sendTraceparent"))
      "scheduler"  (concat $kafka (list))
      "recorder"   (concat $kafka (list "databaseUrl" "retention" "noticeAccount" "disableAfter" "payloadRetention"))
      "api"        (concat $kafka (list "databaseUrl" "secretKey" "adminToken" "adminTokenPrevious" "defaultAccount" "webhookDefaults" "consoleConfig"))
      "bridge"     (concat $kafka (list "bridgeConfig" "caFile"))
      "inbox"      (list "databaseUrl" "inboxConfig" "caFile" "proxy")
      "migration"  (concat $kafka (list "databaseUrl" "partitions" "replicationFactor" "flushOneReplica"))
      "test"       (list "adminToken") }}
{{- append (get $uses .role) "logLevel" | toJson }}
{{- end }}

{{/* The roles that have a Deployment. */}}
{{- define "hookfleet.roles" -}}
{{- $fleet := ternary (list "producer" "dispatcher" "scheduler" "recorder" "api") list .Values.fleet.enabled }}
{{- concat $fleet (ternary (list "bridge") list .Values.bridge.enabled) (ternary (list "inbox") list .Values.inbox.enabled) | toJson }}
{{- end }}

{{/* A role's values, over the defaults. */}}
{{- define "hookfleet.values" -}}
{{ mergeOverwrite (deepCopy .root.Values.defaults) (deepCopy (get .root.Values .role)) | toJson }}
{{- end }}

{{/* These are empty for false. */}}
{{- define "hookfleet.hasFile" -}}
{{ if has .role (list "bridge" "inbox") }}true{{ end }}
{{- end }}

{{- define "hookfleet.takesRequests" -}}
{{ if has .role (list "api" "inbox") }}true{{ end }}
{{- end }}

{{- define "hookfleet.listensInPublic" -}}
{{ if and (eq .role "api") .root.Values.api.public.enabled }}true{{ end }}
{{- end }}

{{- define "hookfleet.migrates" -}}
{{ if and .Values.fleet.enabled .Values.migration.enabled }}true{{ end }}
{{- end }}

{{- define "hookfleet.testReceives" -}}
{{ if and .Values.fleet.enabled .Values.test.enabled (not .Values.test.url) }}true{{ end }}
{{- end }}
