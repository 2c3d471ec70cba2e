apiVersion: v2
name: hookfleet
description: A webhook delivery fleet on Kafka and PostgreSQL, and an inbox for receiving webhooks
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.27.0-0"
keywords: [webhooks, kafka, postgresql]
