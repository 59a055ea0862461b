# A Node.js handler. The consumer runs beside it and posts each record over loopback, 16 keys at a time.
#
#   docker build -t notifier:1.0 examples/http   # then push it, or: kind load docker-image notifier:1.0
#   kubectl apply -f examples/http/listener.yaml
#   kubectl logs deployment/notifier --container app --follow
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: notifier
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: orders
  ordering: Key
  maxInFlight: 16
  image: notifier:1.0
  handler:
    http:
      port: 8080
      contentType: application/json
