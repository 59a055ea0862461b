# The image of the operator, and of the pods of every listener that names no image of its own.
image: kafkalistener:0.1.0

# The rest apply to the operator's pod. A listener's pods take theirs from its spec.template.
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
