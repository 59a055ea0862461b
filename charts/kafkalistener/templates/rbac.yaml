{{- $name := include "kafkalistener.name" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kafkalistener.labels" . | nindent 4 }}
---
{{ include "kafkalistener.rbacHead" (list . "Role" (printf "%s-lease" $name) .Release.Namespace) }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name | quote }}]
    verbs: [get, patch]
---
{{ include "kafkalistener.binding" (list . (printf "%s-lease" $name) .Release.Namespace) }}
{{- range $namespace := include "kafkalistener.scopes" . | fromJsonArray }}
---
{{ include "kafkalistener.rbacHead" (list $ "Role" $name $namespace) }}
rules:
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners]
    # patch is for the finalizer that is held while a workloadRef is at zero.
    verbs: [get, list, watch, patch]
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [apps]
    resources: [deployments/scale]
    verbs: [patch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
{{ include "kafkalistener.binding" (list $ $name $namespace) }}
{{- end }}
