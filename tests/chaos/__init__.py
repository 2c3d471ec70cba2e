"""Faults against a real fleet, Kafka and PostgreSQL; docs/reliability.md describes each."""
