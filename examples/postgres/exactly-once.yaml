# Each record takes effect once, because the offsets live in PostgreSQL beside the results.
#
#   psql "$DATABASE_URL" --file examples/postgres/schema.sql
#   kubectl create secret generic database --from-literal=url="$DATABASE_URL"
#   docker build -t payments:1.0 examples/postgres   # then push it, or: kind load docker-image payments:1.0
#   kubectl apply -f examples/postgres/exactly-once.yaml
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: exactly-once
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: payments
  delivery: ExactlyOnce
  image: payments:1.0
  handler:
    python: exactly_once:handle
  template:
    spec:
      containers:
        - name: app
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: database, key: url}
