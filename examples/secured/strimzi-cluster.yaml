# What a Strimzi cluster in the namespace kafka needs for listeners in the namespace shop. Merge it into your
# own Kafka resource; node pools and storage are left out.
#
# A listener reads Secrets of its own namespace only, and Strimzi writes them in the cluster's. The annotations
# have Reflector (emberstack/kubernetes-reflector) keep copies in shop, which then follow each renewal.
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: events
  namespace: kafka
spec:
  kafka:
    authorization:
      type: simple
    listeners:
      - name: scram
        port: 9093
        type: internal
        tls: true
        authentication:
          type: scram-sha-512
        # Strimzi makes its NetworkPolicy from these. The operator connects too, from its own namespace.
        networkPolicyPeers: &peers
          - namespaceSelector:
              matchLabels: {kubernetes.io/metadata.name: kafkalistener-system}
            podSelector:
              matchLabels: {app.kubernetes.io/name: kafkalistener, app.kubernetes.io/component: operator}
          - namespaceSelector:
              matchLabels: {kubernetes.io/metadata.name: shop}
            podSelector:
              matchLabels: {app.kubernetes.io/managed-by: kafkalistener}
      - name: mutual
        port: 9094
        type: internal
        tls: true
        authentication:
          type: tls
        networkPolicyPeers: *peers
    template:
      clusterCaCert:
        metadata:
          annotations:
            reflector.v1.k8s.emberstack.com/reflection-allowed: "true"
            reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces: shop
            reflector.v1.k8s.emberstack.com/reflection-auto-enabled: "true"
  entityOperator:
    userOperator: {}
