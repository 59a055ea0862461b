"""The operator: observe Kafka and Kubernetes, judge and decide, apply, report.

app.py         wires kopf's watches to the cache, and runs one task for each listener
reconciler.py  one listener's loop
feed.py        its readings of Kafka;  observer.py  what it remembers of them
workload.py    its Deployment and budget;  reporter.py  its status
"""
