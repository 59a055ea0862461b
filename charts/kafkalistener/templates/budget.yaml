apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "kafkalistener.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kafkalistener.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "kafkalistener.selector" . | nindent 6 }}
