# Kubernetes folds these into its own view, edit and admin roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kafkalistener.name" . }}-view
  labels:
    {{- include "kafkalistener.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners, kafkalisteners/status, kafkalisteners/scale]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kafkalistener.name" . }}-edit
  labels:
    {{- include "kafkalistener.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [kafkalistener.dev]
    resources: [kafkalisteners/scale]
    verbs: [update, patch]
