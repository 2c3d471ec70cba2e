# One small replica of each role, with the secrets given as values. Never reuse these.
kafka:
  brokers: [kafka:9092]
  partitions: 2
  replicationFactor: 1
secrets:
  databaseUrl: {value: "postgresql://hookfleet:example@postgres/hookfleet"}
  secretKey: {value: ZXhhbXBsZS1leGFtcGxlLWV4YW1wbGUtZXhhbXBsZS0=}
  adminToken: {value: example-example-example-example}
  kafkaConfig:
    value: |
      compression.type=lz4
defaults:
  replicas: 1
  podDisruptionBudget: {enabled: false}
serviceAccount:
  create: false
test:
  url: https://receiver.example.com/
