{{- /* Rules that span several values. Here they can say what to do, which the schema cannot. */}}
{{- $values := .Values }}
{{- $problems := list }}
{{- if not (or $values.fleet.enabled $values.inbox.enabled) }}
{{- $problems = append $problems "nothing to install: set fleet.enabled or inbox.enabled" }}
{{- end }}
{{- if and $values.fleet.enabled (not $values.kafka.brokers) }}
{{- $problems = append $problems "kafka.brokers is required, unless fleet.enabled is false" }}
{{- end }}
{{- $required := ternary (list "databaseUrl" "secretKey" "adminToken") (list "databaseUrl") $values.fleet.enabled }}
{{- range $name, $secret := $values.secrets }}
{{- if and $secret.value $secret.existingSecret }}
{{- $problems = append $problems (printf "secrets.%s has both value and existingSecret: keep one" $name) }}
{{- else if and (has $name $required) (not (or $secret.value $secret.existingSecret)) }}
{{- $problems = append $problems (printf "secrets.%s is required: set its existingSecret or its value" $name) }}
{{- end }}
{{- end }}
{{- if and $values.settings.proxyResolves (not (or $values.secrets.proxy.value $values.secrets.proxy.existingSecret)) }}
{{- $problems = append $problems "settings.proxyResolves needs secrets.proxy" }}
{{- end }}
{{- if and $values.kafka.kerberos (not $values.kafka.filesSecret) }}
{{- $problems = append $problems "kafka.kerberos needs kafka.filesSecret, with the keytab and krb5.conf" }}
{{- end }}
{{- if and $values.bridge.enabled (not $values.fleet.enabled) }}
{{- $problems = append $problems "bridge.enabled needs fleet.enabled" }}
{{- end }}
{{- range $role := include "hookfleet.roles" . | fromJsonArray }}
{{- $own := include "hookfleet.values" (dict "root" $ "role" $role) | fromJson }}
{{- if and (include "hookfleet.hasFile" (dict "role" $role)) (eq (empty $own.config) (empty $own.existingConfigSecret)) }}
{{- $problems = append $problems (printf "the %s needs exactly one of %[1]s.config and %[1]s.existingConfigSecret" $role) }}
{{- end }}
{{- if eq $own.autoscaling.mode "lag" }}
{{- if not (has $role (list "producer" "dispatcher" "recorder" "bridge")) }}
{{- $problems = append $problems (printf "%s.autoscaling.mode cannot be lag: use cpu or none" $role) }}
{{- else if not $values.keda.prometheusUrl }}
{{- $problems = append $problems (printf "keda.prometheusUrl is required to scale the %s on lag" $role) }}
{{- end }}
{{- end }}
{{- if and (ne $own.autoscaling.mode "none") (gt (int $own.autoscaling.minReplicas) (int $own.autoscaling.maxReplicas)) }}
{{- $problems = append $problems (printf "%s.autoscaling.minReplicas is above its maxReplicas" $role) }}
{{- end }}
{{- if and $own.ingress $own.ingress.enabled (not $own.ingress.hosts) }}
{{- $problems = append $problems (printf "%s.ingress.hosts needs a host" $role) }}
{{- end }}
{{- end }}
{{- with $problems }}
{{- fail (print "\n- " (join "\n- " .)) }}
{{- end }}
