# docs/chart-values.md describes each value.
image: kafkalistener:0.1.0

installCRD: true

tenancy:
  namespaces: []
  brokers: []
  oauthTokenUrls: []
  namespacedGroupIds: false

networkPolicy:
  enabled: false
  apiServer: []
  brokers: []

monitoring:
  enabled: auto
  labels: {}
  interval: 15s
  runbookUrl: ""
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

replicas: 2
imagePullPolicy: IfNotPresent
imagePullSecrets: []

resources:
  requests:
    cpu: 50m
    memory: 160Mi
  limits:
    memory: 512Mi

nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

podAnnotations: {}
podLabels: {}
