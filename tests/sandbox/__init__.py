"""Real Kafka, Kubernetes and Prometheus for the tests, the benchmarks and the demo.

Three processes share the work. The command line (`__main__`, `lifecycle`) does whatever needs the network.
The `supervisor` outlives it just long enough to clean up. The `node` is PID 1 of the private namespaces,
so that when it ends the kernel takes every process, mount and interface with it.
"""
