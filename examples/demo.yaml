# What `make demo` applies: a slow handler, so that a burst takes more pods than the topic can feed.
apiVersion: v1
kind: ConfigMap
metadata:
  name: payments-handler
data:
  payments.py: |
    import os
    import time
    from dataclasses import dataclass

    from confluent_kafka import KafkaException, Producer

    from kafkalistener import Record

    brokers = os.environ.get("KAFKA_BOOTSTRAP", "kafka.kafka.svc:9092")
    receipts = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "linger.ms": 0})


    @dataclass
    class Payment:
        id: int


    def handle(record: Record[Payment]) -> None:
        time.sleep(0.025)  # stands in for a call to a bank
        # The demo counts these receipts to tell what was lost or repeated.
        receipts.produce(f"{record.topic}-receipts", str(record.value.id), on_delivery=confirm)
        receipts.flush()


    def confirm(error, _message) -> None:
        if error:
            raise KafkaException(error)
---
apiVersion: kafkalistener.dev/v1alpha1
kind: KafkaListener
metadata:
  name: payments
spec:
  bootstrapServers: kafka.kafka.svc:9092
  topic: demo-payments
  partitions: 6
  concurrency: 1
  ackMode: BATCH
  maxBatchSize: 20
  scaling:
    targetDelay: 5s
  handler:
    python: payments:handle
    configMap: payments-handler
