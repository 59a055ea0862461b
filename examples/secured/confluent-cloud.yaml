# Confluent Cloud with an API key. sasl turns TLS on, with the system's roots.
#
#   kubectl --namespace shop create secret generic confluent --from-file=api-key --from-file=api-secret
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: orders
  namespace: shop
spec:
  bootstrapServers: SASL_SSL://pkc-00000.eu-west-1.aws.confluent.cloud:9092
  topic: orders
  sasl:
    mechanism: PLAIN
    usernameFrom: {name: confluent, key: api-key}
    passwordFrom: {name: confluent, key: api-secret}
  image: example.com/billing:1.4
  handler:
    python: billing.orders:handle
