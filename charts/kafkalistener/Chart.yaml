apiVersion: v2
name: kafkalistener
description: An operator that runs, scales and watches Kafka consumer groups
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [kafka, consumer, autoscaling, operator]
