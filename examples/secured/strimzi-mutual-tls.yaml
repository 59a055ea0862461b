# A Strimzi user with a certificate, on the cluster of strimzi-cluster.yaml.
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: billing
  namespace: kafka
  labels:
    strimzi.io/cluster: events
spec:
  authentication:
    type: tls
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
  bootstrapServers: events-kafka-bootstrap.kafka.svc:9094
  topic: orders
  tls:
    # Not the ca.crt of the user's Secret: that authority signs the clients, not the brokers.
    caFrom: {name: events-cluster-ca-cert, key: ca.crt}
    certificateFrom: {name: billing, key: user.crt}
    keyFrom: {name: billing, key: user.key}
  image: example.com/billing:1.4
  handler:
    python: billing.orders:handle
