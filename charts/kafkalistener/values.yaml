# The image of the operator, and of the pods of every listener that names no image of its own.
image: kafkalistener:0.1.0

# Set it to false in all releases but one, if a cluster has several.
installCRD: true

tenancy:
  # Watch only these namespaces, with Roles in place of ClusterRoles. Empty: every namespace.
  namespaces: []
  # The host:port addresses that listeners may name; * stands for part of a host. Empty: any.
  brokers: []
  # The OIDC token URLs that listeners may name. Empty: none.
  oauthTokenUrls: []
  # Require each groupId to start with "<the listener's namespace>.".
  namespacedGroupIds: false

# Lets the operator reach only DNS and these. Each is a list of a NetworkPolicy's egress rules.
networkPolicy:
  enabled: false
  apiServer: []
  # OIDC token servers go here too.
  brokers: []

# For the Prometheus Operator and Grafana.
monitoring:
  # PodMonitors and the PrometheusRule. With auto, they are made if the cluster has those CRDs.
  enabled: auto
  # kube-prometheus-stack selects on release: <its release's name>.
  labels: {}
  interval: 15s
  runbookUrl: ""
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

# The rest apply to the operator's pods. A listener's pods take theirs from its spec.template.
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
