# Azure Event Hubs. The topic is the event hub, and the password is the whole connection string: Endpoint=sb://...
#
#   kubectl --namespace shop create secret generic event-hubs --from-file=connection-string
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: orders
  namespace: shop
spec:
  bootstrapServers: example.servicebus.windows.net:9093
  topic: orders
  sasl:
    mechanism: PLAIN
    username: $ConnectionString  # as it stands: it is not a variable
    passwordFrom: {name: event-hubs, key: connection-string}
  config:
    # Azure drops a connection that has been idle for four minutes.
    connections.max.idle.ms: 180000
    metadata.max.age.ms: 180000
  image: example.com/billing:1.4
  handler:
    python: billing.orders:handle
