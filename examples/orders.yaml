# A first listener with no image build: the handler is mounted from a ConfigMap on the stock image.
# It takes records such as {"id": 1, "amount": 9.5}. Editing the ConfigMap rolls the pods.
#
#   kubectl apply -f examples/orders.yaml
#   kubectl logs deployment/orders --follow
apiVersion: v1
kind: ConfigMap
metadata:
  name: orders-handler
data:
  orders.py: |
    from dataclasses import dataclass

    from kafkalistener import Record


    @dataclass
    class Order:
        id: int
        amount: float


    def handle(record: Record[Order]) -> None:  # the annotation picks the decoder
        print(f"charged {record.value.amount:.2f} for order {record.value.id}")
---
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: orders
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: orders
  concurrency: 1  # the fewest pods; lag adds more, up to one for each partition
  ackMode: BATCH
  handler:
    python: orders:handle
    configMap: orders-handler
