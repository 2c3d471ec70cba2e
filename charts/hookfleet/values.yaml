# Kafka and PostgreSQL are external. docs/operations.md walks through an install, and ci/ holds
# whole examples. A key that values.schema.json does not know is an error.

image:
  # Where you pushed the image that the Dockerfile builds.
  repository: hookfleet
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:..., which outranks the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

nameOverride: ""
fullnameOverride: ""
# Added to every object.
commonLabels: {}

fleet:
  # The sender: producer, dispatcher, scheduler, recorder, api and the migration.
  # Turn it off to install the inbox alone.
  enabled: true

kafka:
  # The bootstrap list, such as [kafka-0.kafka:9092]. The fleet requires it.
  brokers: []
  # Begins the name of every topic and consumer group.
  topicPrefix: hookfleet
  # For new topics, and the cap on each consumer's autoscaling. Raising it leaves existing topics
  # as they are: see "Adding partitions" in docs/operations.md.
  partitions: 12
  # For new topics. Unset means 3, or one for each broker if there are fewer.
  replicationFactor: null
  # Has a topic with one replica acknowledge from disk. Without it, a power cut loses events.
  flushOneReplica: true
  # A Secret whose keys appear in /etc/hookfleet/kafka/: the certificates, keys and keytabs that
  # secrets.kafkaConfig names.
  filesSecret: ""
  # For a login with a keytab. Pods read krb5.conf from filesSecret, and get a place for tickets.
  kerberos: false
  # The path of a SASL/OAUTHBEARER token that something else keeps fresh. Mount it with
  # defaults.extraVolumes and extraVolumeMounts; a sidecar goes in defaults.initContainers.
  tokenFile: ""

database:
  # A Secret whose keys appear in /etc/hookfleet/database/, for sslrootcert, sslcert and sslkey.
  filesSecret: ""

# Give each as `existingSecret`, the name of a Secret that holds it under `key`, or as a `value`,
# which Helm keeps in the release. None has a default. Pods read them as files, at start, and each
# role gets only those that it uses. A changed `value` restarts pods; a changed Secret does not.
secrets:
  # A libpq connection string. Required.
  databaseUrl: {existingSecret: "", key: database-url, value: ""}
  # Encrypts webhook secrets: `openssl rand -base64 32`. The fleet requires it.
  secretKey: {existingSecret: "", key: secret-key, value: ""}
  # The operator's bearer token: `openssl rand -hex 32`. The fleet requires it.
  adminToken: {existingSecret: "", key: admin-token, value: ""}
  # Also accepted, while its users change over to a new adminToken.
  adminTokenPrevious: {existingSecret: "", key: admin-token-previous, value: ""}
  # librdkafka properties, one name=value a line: TLS, SASL, tuning.
  kafkaConfig: {existingSecret: "", key: kafka-config, value: ""}
  # URL of an HTTP proxy for outbound requests.
  proxy: {existingSecret: "", key: proxy, value: ""}
  # PEM certificates that endpoints may chain to, beside the public roots.
  caFile: {existingSecret: "", key: ca-file, value: ""}
  # JSON of the fields that a new webhook gets, such as '{"headerPrefix": "svix"}'. It can hold headers.
  webhookDefaults: {existingSecret: "", key: webhook-defaults, value: ""}
  # For tracing.endpoint: NAME=VALUE,... with each value percent-encoded.
  otelExporterOtlpHeaders: {existingSecret: "", key: otlp-headers, value: ""}

# Makes the console your own (CONSOLE_CONFIG). Every key is optional.
console: {}
#  name: Acme Webhooks
#  logo: https://www.example.com/logo.svg
#  color: "#0b7a5c"
#  returnUrl: https://app.example.com/settings
#  frameAncestors: [https://app.example.com]

# Each is the HOOKFLEET_ setting of the same name; `hookfleet ROLE --help` describes them.
settings:
  retryDelays: [10s, 1m, 10m, 1h, 6h]
  # CIDRs exempt from the ban on non-public addresses. Every customer can aim a webhook at them.
  allowNetworks: []
  # Give secrets.proxy each endpoint's name and not its address, for a proxy that allows by name.
  # The proxy must then refuse names that lead to private addresses: hookfleet no longer can.
  proxyResolves: false
  # Name servers for endpoints, in place of the cluster's.
  dnsServers: []
  # Requests that one dispatcher has in flight at most.
  maxSockets: 4096
  # Give endpoints the traceparent and tracestate of their events.
  sendTraceparent: false
  # The account of events that name none. Empty refuses them.
  defaultAccount: ""
  # Events of unknown accounts go to the dead topic, or with `skip` are counted and passed over.
  unknownAccounts: dead
  retention: 30d
  # The account that gets events about failing webhooks. Empty sends none.
  noticeAccount: ""
  # Disables a webhook that has failed for this long, such as 5d. Empty disables none.
  disableAfter: ""
  # Drops bodies sooner than the rest of history. Empty keeps them as long.
  payloadRetention: ""
  logLevel: info

# Spans from the producer and the dispatcher: see docs/traces.md. Other OTEL_ variables go in
# extraEnv.
tracing:
  # A collector's OTLP/HTTP address, such as http://collector:4318. Empty sends no spans.
  endpoint: ""
  serviceName: hookfleet
  # The part of events that is traced, from 0 to 1.
  ratio: 1
  # An event that has a traceparent follows its sampled flag, and not the ratio.
  followParent: true

# Where pods listen: "[::]" on an IPv6 cluster.
listenHost: 0.0.0.0

# What every role starts from. Any of these keys can be given again under a role: maps are merged,
# lists are replaced.
defaults:
  # Ignored while the role is autoscaled.
  replicas: 2
  autoscaling:
    # none; cpu, a HorizontalPodAutoscaler; or lag, a KEDA ScaledObject on unread records, for the
    # producer, the dispatcher, the recorder and the bridge.
    mode: none
    minReplicas: 2
    # For a role that reads the fleet's topics, kafka.partitions caps this.
    maxReplicas: 12
    targetCPUUtilization: 70
    # Unread records for each replica.
    targetUnreadRecords: 5000
    # Each change of size rebalances the group, so shrink slowly.
    behavior:
      scaleDown:
        stabilizationWindowSeconds: 600
  podDisruptionBudget:
    enabled: true
    maxUnavailable: 1
  # A starting point. A CPU limit would throttle the event loop and lengthen every attempt.
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  # A drain takes up to 75 s, after 5 s for Services to drop the pod.
  terminationGracePeriodSeconds: 90
  # A constraint without a labelSelector gets the role's own.
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
    - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}
  # A variable here replaces the chart's own of that name.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  # One with `restartPolicy: Always` is a sidecar.
  initContainers: []
  # These two meet the restricted Pod Security profile. Where the platform assigns ids, as
  # OpenShift does, set runAsUser, runAsGroup and fsGroup to null.
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}

producer: {}

dispatcher:
  resources:
    requests: {cpu: 500m, memory: 256Mi}

scheduler: {}

recorder: {}

api:
  service:
    type: ClusterIP
    port: 80
    annotations: {}
  # A second listener with a Service of its own, for customers: the console and the accounts' routes,
  # where no operator's token works. With it, the Ingress leads there and nowhere else.
  public:
    enabled: false
    service:
      type: ClusterIP
      port: 80
      annotations: {}
  ingress:
    enabled: false
    className: ""
    annotations: {}
    hosts: []
    # The Secret with a certificate for the hosts. Empty leaves TLS to the controller.
    tlsSecret: ""

# Makes events of the records on your own topics: see docs/bridge.md.
bridge:
  enabled: false
  # The bridge's JSON file, written as YAML. A value may be ${NAME}, from envSecret or extraEnv.
  config: {}
  # In place of `config`: a Secret that holds the file under bridge.json.
  existingConfigSecret: ""
  # A Secret whose keys become environment variables.
  envSecret: ""

# The receiving end: see docs/inbox.md. It needs secrets.databaseUrl and nothing else.
inbox:
  enabled: false
  # The inbox's JSON file, written as YAML. A value may be ${NAME}, from envSecret or extraEnv.
  config: {}
  # In place of `config`: a Secret that holds the file under inbox.json.
  existingConfigSecret: ""
  # A Secret whose keys become environment variables.
  envSecret: ""
  service:
    type: ClusterIP
    port: 80
    annotations: {}
  # Routes /in/ alone.
  ingress:
    enabled: false
    className: ""
    annotations: {}
    hosts: []
    tlsSecret: ""

# `hookfleet migrate`, as a hook before each install and upgrade. It takes the pod keys of
# `defaults` too.
migration:
  enabled: true
  # false leaves the topics to whoever manages them; `hookfleet topics --json` lists them.
  createTopics: true
  # How long each of its three tries waits for a server that is away. Failed pods keep their logs.
  wait: 1m

# `helm test` sends one event through the installed fleet, under an account of its own. It takes
# the pod keys of `defaults` too.
test:
  enabled: true
  account: helm-test
  # Empty delivers to the test's own pod, through a Service whose one address is added to
  # settings.allowNetworks. With a proxy, or to exempt nothing, give a URL that answers a POST
  # with 2xx.
  url: ""
  timeoutSeconds: 120

# No role calls the Kubernetes API, so no token is mounted.
serviceAccount:
  create: true
  # Empty means the release's full name if `create`, else the namespace's default.
  name: ""
  annotations: {}

networkPolicy:
  enabled: false
  # NetworkPolicy peers that may reach the API, the inbox and /metrics. Empty admits anyone.
  apiFrom: []
  publicFrom: []
  inboxFrom: []
  metricsFrom: []
  # Egress rules for Kafka, PostgreSQL, Schema Registry and the collector. With none, egress is left
  # open. With some, pods reach only those and DNS; the dispatcher and the inbox also reach public
  # addresses, settings.allowNetworks and whatever outboundEgress admits, such as a proxy or a handler.
  backendEgress: []
  outboundEgress: []

# The first two need the Prometheus Operator. `labels` are for its selectors, or Grafana's.
monitoring:
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 15s
    relabelings: []
    metricRelabelings: []
  # The rules in files/alerts/. They watch every namespace, so one copy is enough for a Prometheus.
  prometheusRule:
    enabled: false
    labels: {}
    # Where your team reads the docs/ folder. It begins each alert's runbook_url.
    docsUrl: docs
  # files/dashboard.json, in a ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}

# For autoscaling.mode: lag.
keda:
  # The Prometheus that scrapes this release.
  prometheusUrl: ""
  # The name of a TriggerAuthentication, and its kinds, such as bearer or tls.
  authenticationRef: ""
  authModes: ""
  # Narrows the query where one Prometheus sees several fleets with the same topic prefix.
  matchLabels: {}
