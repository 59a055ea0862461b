# Confluent Cloud with an identity pool. The chart's tenancy.oauthTokenUrls must list tokenUrl.
#
#   kubectl --namespace shop create secret generic identity --from-file=client-secret
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: orders
  namespace: shop
spec:
  bootstrapServers: SASL_SSL://pkc-00000.eu-west-1.aws.confluent.cloud:9092
  topic: orders
  sasl:
    mechanism: OAUTHBEARER
    oauth:
      tokenUrl: https://login.example.com/oauth2/token
      clientId: billing
      clientSecretFrom: {name: identity, key: client-secret}
      scope: kafka
      extensions:
        logicalCluster: lkc-000000
        identityPoolId: pool-0000
  image: example.com/billing:1.4
  handler:
    python: billing.orders:handle
