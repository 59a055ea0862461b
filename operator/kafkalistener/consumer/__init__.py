"""What runs in the pods.

    loop ─ intake ─▶ dispatcher ─▶ workers ─ calls ─▶ the handler
      │                  │  ▲         │
      └─ commits ◀───────┘  └─ sink ◀─┘

The loop's thread owns the Kafka consumer and never runs users' code. The dispatcher holds all shared state
under one lock and does no I/O, so its invariants are tested without a broker or threads.
"""
