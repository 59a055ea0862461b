{{- /* Kubernetes folds ClusterRoles into its own view, edit and admin. Roles have to be bound by hand. */ -}}
{{- $name := include "kafkalistener.name" . -}}
{{- range $namespace := include "kafkalistener.scopes" . | fromJsonArray }}
---
{{ include "kafkalistener.rbacHead" (list $ "Role" (printf "%s-view" $name) $namespace) }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners, kafkalisteners/status, kafkalisteners/scale]
    verbs: [get, list, watch]
---
{{ include "kafkalistener.rbacHead" (list $ "Role" (printf "%s-edit" $name) $namespace) }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners/scale]
    verbs: [get, update, patch]
{{- end }}
