# The same app as a Deployment that you already run. The listener only sets its size and watches its group.
#
#   kubectl apply -f examples/spring/existing.yaml
#   kubectl get kl/shipping --output=jsonpath={.status.recommendation}   # then remove mode: Observe
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shipping
spec:
  selector:
    matchLabels: {app: shipping}
  template:
    metadata:
      labels: {app: shipping}
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: app
          image: shipping:1.0
          env:
            - {name: SPRING_KAFKA_BOOTSTRAPSERVERS, value: "kafka.kafka.svc:9092"}
            - {name: SPRING_KAFKA_CONSUMER_GROUPID, value: shipping}
            - {name: SPRING_KAFKA_CONSUMER_AUTOOFFSETRESET, value: earliest}
            - {name: KAFKA_TOPICS, value: orders}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: shipping
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: orders
  groupId: shipping
  workloadRef:
    name: shipping
  scaling:
    mode: Observe
