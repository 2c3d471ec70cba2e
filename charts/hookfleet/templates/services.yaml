{{- range $role := include "hookfleet.roles" . | fromJsonArray }}
{{- $this := dict "root" $ "role" $role }}
{{- if include "hookfleet.takesRequests" $this }}
{{- $values := get $.Values $role }}
---
apiVersion: v1
kind: Service
{{ include "hookfleet.metadata" (dict "root" $ "role" $role "annotations" $values.service.annotations) }}
spec:
  type: {{ $values.service.type }}
  ports:
    - {name: http, port: {{ $values.service.port }}, targetPort: http}
  selector:
    {{- include "hookfleet.selector" $this | nindent 4 }}
{{- $exposed := $this }}
{{- if include "hookfleet.listensInPublic" $this }}
{{- $exposed = dict "root" $ "role" "public" "annotations" $values.public.service.annotations }}
---
apiVersion: v1
kind: Service
{{ include "hookfleet.metadata" $exposed }}
spec:
  type: {{ $values.public.service.type }}
  ports:
    - {name: http, port: {{ $values.public.service.port }}, targetPort: public}
  selector:
    {{- include "hookfleet.selector" $this | nindent 4 }}
{{- end }}
{{- with and $values.ingress.enabled $values.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "hookfleet.metadata" (dict "root" $ "role" $role "annotations" .annotations) }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {secretName: {{ quote .tlsSecret }}, hosts: {{ toJson .hosts }}}
  {{- end }}
  rules:
    {{- range .hosts }}
    - host: {{ quote . }}
      http:
        paths:
          - path: {{ ternary "/in" "/" (eq $role "inbox") }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "hookfleet.objectName" $exposed }}
                port: {name: http}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
