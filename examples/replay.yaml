# Dead letters, and their replay. A dead letter keeps its bytes, so the replay is a second listener that runs
# the same handler on the dead-letter topic. Create both topics first.
#
#   kubectl apply -f examples/replay.yaml
#   kubectl edit configmap refunds-handler   # fix the cause: here, add a currency
#   kubectl patch kl refunds-replay --type merge --patch '{"spec": {"suspend": false}}'
#
# Suspend it again once its lag is 0. Its group remembers how far it got.
apiVersion: v1
kind: ConfigMap
metadata:
  name: refunds-handler
data:
  refunds.py: |
    from kafkalistener import Record, Reject

    CURRENCIES = {"EUR"}


    def handle(record: Record[dict]) -> None:
        if record.value["currency"] not in CURRENCIES:
            raise Reject("unknown currency")
        print(f"refunded order {record.value['id']}")
---
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: refunds
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: refunds
  handler: {python: "refunds:handle", configMap: refunds-handler}
  onError:
    attempts: 3
    deadLetterTopic: refunds-dlt
---
# With no onError, a record that still fails is retried and shows in status, so the replay loses nothing.
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: refunds-replay
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: refunds-dlt
  handler: {python: "refunds:handle", configMap: refunds-handler}
  suspend: true
