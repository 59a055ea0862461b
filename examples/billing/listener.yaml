# A handler in an image of its own, with a dependency and a Secret.
#
#   docker build -t kafkalistener:0.1.0 .
#   docker build -t billing:1.0 examples/billing   # then push it, or: kind load docker-image billing:1.0
#   kubectl create secret generic billing --from-literal=signing-key="$(openssl rand -hex 32)"
#   kubectl apply -f examples/billing/listener.yaml
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: billing
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: orders
  image: billing:1.0
  handler:
    python: billing.orders:handle
  template:
    spec:
      containers:
        - name: app
          env:
            - name: SIGNING_KEY
              valueFrom:
                secretKeyRef: {name: billing, key: signing-key}
