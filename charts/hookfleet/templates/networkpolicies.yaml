{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $roles := include "hookfleet.roles" . | fromJsonArray }}
{{- $oneShots := concat
      (ternary (list "migration") list (ne (include "hookfleet.migrates" .) ""))
      (ternary (list "test") list .Values.test.enabled) }}
{{- $peers := dict }}
{{- range concat $roles $oneShots }}
{{- $labels := include "hookfleet.selector" (dict "root" $ "role" .) | fromYaml }}
{{- $_ := set $peers . (dict "podSelector" (dict "matchLabels" $labels)) }}
{{- end }}
{{- range $role := concat $roles $oneShots }}
{{- $this := dict "root" $ "role" $role }}
{{- $ingress := list }}
{{- if has $role $roles }}
{{- $ingress = append $ingress (dict "ports" (list (dict "port" "ops")) "from" $policy.metricsFrom) }}
{{- end }}
{{- if include "hookfleet.takesRequests" $this }}
{{- $from := get $policy (print $role "From") }}
{{- if $from }}
{{- $from = concat $from (compact (list $peers.test (and (eq $role "inbox") $peers.dispatcher))) }}
{{- end }}
{{- $ingress = append $ingress (dict "ports" (list (dict "port" "http")) "from" $from) }}
{{- if include "hookfleet.listensInPublic" $this }}
{{- $ingress = append $ingress (dict "ports" (list (dict "port" "public")) "from" $policy.publicFrom) }}
{{- end }}
{{- else if and (eq $role "test") (include "hookfleet.testReceives" $) }}
{{- $ingress = list (dict "ports" (list (dict "port" "receiver")) "from" (list $peers.dispatcher)) }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "hookfleet.metadata" $this }}
spec:
  {{- toYaml (get $peers $role) | nindent 2 }}
  policyTypes: [Ingress, Egress]
  {{- with $ingress }}
  ingress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  egress:
    {{- if not $policy.backendEgress }}
    - {}
    {{- else }}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if ne $role "test" }}
    {{- toYaml $policy.backendEgress | nindent 4 }}
    {{- end }}
    {{- with get (dict "test" (list $peers.api $peers.inbox) "dispatcher" (list $peers.test) "inbox" (list $peers.api)) $role | default list | compact }}
    - to: {{ toJson . }}
      ports: [{port: 8080}]
    {{- end }}
    {{- if has $role (list "dispatcher" "inbox") }}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
        {{- range $.Values.settings.allowNetworks }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
    {{- with $policy.outboundEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
