# The inbox alone: no Kafka, and no other role.
fleet:
  enabled: false
secrets:
  databaseUrl: {existingSecret: hookfleet-secrets}
inbox:
  enabled: true
  envSecret: inbox-secrets
  config:
    sources:
      shop:
        signature: standard
        secrets: ["${SHOP_SECRET}"]
        handler: {url: "http://shop:3000/events"}
  ingress:
    enabled: true
    hosts: [hooks.example.com]
networkPolicy:
  enabled: true
monitoring:
  prometheusRule: {enabled: true}
