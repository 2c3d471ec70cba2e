# The least that installs the fleet. The Secret holds database-url, secret-key and admin-token.
kafka:
  brokers: [kafka:9092]
secrets:
  databaseUrl: {existingSecret: hookfleet-secrets}
  secretKey: {existingSecret: hookfleet-secrets}
  adminToken: {existingSecret: hookfleet-secrets}
