{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- if not (and .apiServer .brokers) }}
{{- fail "networkPolicy needs apiServer and brokers. For the first, see: kubectl get endpointslice kubernetes -n default" }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "kafkalistener.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "kafkalistener.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "kafkalistener.selector" $ | nindent 6 }}
  policyTypes: [Egress]
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    {{- concat .apiServer .brokers | toYaml | nindent 4 }}
{{- end }}
{{- end }}
