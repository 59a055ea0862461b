{{- define "kafkalistener.name" -}}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "kafkalistener.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: operator
{{- end -}}

{{- define "kafkalistener.labels" -}}
{{ include "kafkalistener.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The namespaces that get a Role each, or one empty name for a ClusterRole. */}}
{{- define "kafkalistener.scopes" -}}
{{- .Values.tenancy.namespaces | default (list "") | toJson -}}
{{- end -}}

{{/* The head of an RBAC object. It takes a list: the root, a kind, a name, and a namespace or "". */}}
{{- define "kafkalistener.rbacHead" -}}
{{- $namespace := index . 3 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not $namespace }}Cluster{{ end }}{{ index . 1 }}
metadata:
  name: {{ index . 2 }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "kafkalistener.labels" (first .) | nindent 4 }}
{{- end -}}

{{/* Gives the operator a role. It takes a list: the root, the role's name, and a namespace or "". */}}
{{- define "kafkalistener.binding" -}}
{{ include "kafkalistener.rbacHead" (list (first .) "RoleBinding" (index . 1) (last .)) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ if not (last .) }}Cluster{{ end }}Role
  name: {{ index . 1 }}
subjects:
  - kind: ServiceAccount
    name: {{ include "kafkalistener.name" (first .) }}
    namespace: {{ (first .).Release.Namespace | quote }}
{{- end -}}
