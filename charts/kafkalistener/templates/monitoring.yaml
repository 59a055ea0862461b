{{- $name := include "kafkalistener.name" . -}}
{{- $monitoring := .Values.monitoring -}}
{{- $labels := merge (dict) ($monitoring.labels | default dict) (include "kafkalistener.labels" . | fromYaml) -}}
{{- $auto := eq (toString $monitoring.enabled) "auto" -}}
{{- $always := eq (toString $monitoring.enabled) "true" -}}
{{- if or $always (and $auto (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor")) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "kafkalistener.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ $monitoring.interval }}
      # A series' namespace is its listener's, not the operator's.
      honorLabels: true
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-consumers
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  namespaceSelector:
    {{- with .Values.tenancy.namespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchExpressions:
      - {key: kafkalistener.dev/listener, operator: Exists}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ $monitoring.interval }}
      relabelings:
        # The annotation has the whole name, which may be too long for the label.
        - sourceLabels: [__meta_kubernetes_pod_annotation_kafkalistener_dev_listener]
          targetLabel: listener
          action: replace
{{- end }}
{{- if or $always (and $auto (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule")) }}
{{- /* Another release's operator is not to stand in for this one's. */}}
{{- $leader := printf "kafkalistener_leader{namespace=%q}" .Release.Namespace }}
{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- range (first $rules.groups).rules }}
{{- $_ := set . "expr" (replace "kafkalistener_leader" $leader .expr) }}
{{- if and .annotations $monitoring.runbookUrl }}
{{- $anchor := splitList "#" .annotations.runbook_url | last }}
{{- /* Prometheus reads an annotation as a template. */}}
{{- $page := $monitoring.runbookUrl | replace "{" "%7B" | replace "}" "%7D" }}
{{- $_ := set .annotations "runbook_url" (printf "%s#%s" $page $anchor) }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  {{- toYaml $rules | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) ($monitoring.dashboard.labels | default dict) (include "kafkalistener.labels" . | fromYaml) | toYaml | nindent 4 }}
data:
  kafkalistener.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
