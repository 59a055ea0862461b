# Records may come twice, and take effect once. Unlike stored offsets, this works with parallel keys.
#
#   psql "$DATABASE_URL" --file examples/postgres/schema.sql
#   kubectl create secret generic database --from-literal=url="$DATABASE_URL"
#   docker build -t payments:1.0 examples/postgres   # then push it, or: kind load docker-image payments:1.0
#   kubectl apply -f examples/postgres/deduplicate.yaml
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: deduplicate
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: payments
  idHeader: payment-id
  ordering: Key
  maxInFlight: 8
  image: payments:1.0
  handler:
    python: deduplicate:handle
  template:
    spec:
      containers:
        - name: app
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: database, key: url}
