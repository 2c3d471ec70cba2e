# Every optional part: TLS and SASL, topics managed elsewhere, autoscaling, a closed network,
# monitoring, the bridge and the inbox.
image:
  repository: registry.example.com/hookfleet
  pullSecrets: [registry]
commonLabels: {team: platform}
kafka:
  brokers: [kafka-0.kafka:9093, kafka-1.kafka:9093, kafka-2.kafka:9093]
  topicPrefix: webhooks
  partitions: 24
  replicationFactor: 3
  filesSecret: kafka-tls
  tokenFile: /var/run/kafka/token
database:
  filesSecret: postgres-tls
secrets:
  databaseUrl: {existingSecret: postgres-app, key: uri}
  secretKey: {existingSecret: hookfleet-secrets}
  adminToken: {existingSecret: hookfleet-secrets}
  adminTokenPrevious: {existingSecret: hookfleet-secrets}
  kafkaConfig: {existingSecret: hookfleet-secrets}
  proxy: {existingSecret: hookfleet-secrets}
  webhookDefaults: {existingSecret: hookfleet-secrets}
  caFile: {existingSecret: hookfleet-secrets}
console:
  name: Example Webhooks
  color: "#0b7a5c"
  frameAncestors: [https://app.example.com]
settings:
  allowNetworks: [10.40.0.0/16]
  proxyResolves: true
  dnsServers: [10.0.0.53]
  maxSockets: 16384
  sendTraceparent: true
  defaultAccount: internal
  retention: 90d
  payloadRetention: 7d
  noticeAccount: operator
  disableAfter: 5d
tracing: {endpoint: "http://collector.monitoring:4318", ratio: 0.01}
defaults:
  nodeSelector: {kubernetes.io/os: linux}
  extraVolumes:
    - name: kafka-token
      projected: {sources: [{serviceAccountToken: {audience: kafka, path: token}}]}
  extraVolumeMounts: [{name: kafka-token, mountPath: /var/run/kafka, readOnly: true}]
producer:
  autoscaling: {mode: lag, maxReplicas: 6}
dispatcher:
  autoscaling: {mode: lag, minReplicas: 3, maxReplicas: 50}
  resources:
    requests: {cpu: 1, memory: 1Gi}
    limits: {memory: 2Gi}
recorder:
  autoscaling: {mode: cpu, maxReplicas: 50}
api:
  autoscaling: {mode: cpu, maxReplicas: 50}
  public: {enabled: true}
  ingress:
    enabled: true
    className: public
    hosts: [webhooks.example.com]
    tlsSecret: webhooks-tls
bridge:
  enabled: true
  autoscaling: {mode: lag, maxReplicas: 30}
  config:
    sources:
      orders: {topics: [orders.v1], account: "{/tenant_id}", type: "order.{header:action}"}
inbox:
  enabled: true
  existingConfigSecret: inbox-config
migration:
  createTopics: false
test:
  url: https://receiver.example.com/
keda:
  prometheusUrl: http://prometheus-operated.monitoring:9090
networkPolicy:
  enabled: true
  apiFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: backend}}
  publicFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  backendEgress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kafka}}}]
      ports: [{port: 9093}]
    - to: [{ipBlock: {cidr: 10.20.0.0/24}}]
      ports: [{port: 5432}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
      ports: [{port: 4318}]
  outboundEgress:
    - to: [{ipBlock: {cidr: 10.30.0.8/32}}]
      ports: [{port: 3128}]
monitoring:
  serviceMonitor:
    enabled: true
    labels: {release: prometheus}
  prometheusRule:
    enabled: true
    labels: {release: prometheus}
  dashboard: {enabled: true}
