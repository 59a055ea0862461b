# With no handler a listener is a preview. It logs each record's position and size, in a consumer group
# of its own, so it is safe to point at a topic in production.
#
#   kubectl apply -f examples/preview.yaml
#   kubectl logs deployment/preview --follow
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: preview
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: orders
