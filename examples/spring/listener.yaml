# A Spring Boot @KafkaListener app. The operator configures it through the environment, scales it and watches it.
#
#   docker build -t shipping:1.0 examples/spring   # then push it, or: kind load docker-image shipping:1.0
#   kubectl apply -f examples/spring/listener.yaml
#   kubectl logs deployment/shipping --follow
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: shipping
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: orders
  groupId: shipping
  consumersPerPod: 2
  ackMode: RECORD
  image: shipping:1.0
  handler:
    external: {}
