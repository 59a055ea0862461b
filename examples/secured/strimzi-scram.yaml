# A Strimzi user with a password, on the cluster of strimzi-cluster.yaml.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: billing
  namespace: kafka
  labels:
    strimzi.io/cluster: events
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    acls:
      - resource: {type: topic, name: orders}
        operations: [Read]
      - resource: {type: group, name: shop.orders}
        operations: [Read]
  template:
    secret:
      metadata:
        annotations:
          reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
          reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: shop
          reflector.v1.k8s.emberstack.com/reflection-auto-enabled: "true"
---
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: orders
  namespace: shop
spec:
  bootstrapServers: events-kafka-bootstrap.kafka.svc:9093
  topic: orders
  tls:
    caFrom: {name: events-cluster-ca-cert, key: ca.crt}
  sasl:
    mechanism: SCRAM-SHA-512
    username: billing  # the KafkaUser's name, which its Secret does not hold
    passwordFrom: {name: billing, key: password}
  image: example.com/billing:1.4
  handler:
    python: billing.orders:handle
