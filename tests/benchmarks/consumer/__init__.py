"""Times the consumer beside a raw confluent-kafka loop and its peers, in turn, on the real broker."""
