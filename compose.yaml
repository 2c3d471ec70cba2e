# hookfleet with one Kafka broker and one PostgreSQL, for a trial on one machine.
# "Compose" in docs/operations.md shows how to write the .env file that this needs.
name: hookfleet

x-hookfleet: &hookfleet
  build: .
  read_only: true
  cap_drop: [ALL]
  environment:
    HOOKFLEET_KAFKA_BROKERS: kafka:19092
    HOOKFLEET_DATABASE_URL: postgresql://hookfleet:${POSTGRES_PASSWORD:?put it in .env}@postgres/hookfleet
    HOOKFLEET_ADMIN_TOKEN: ${HOOKFLEET_ADMIN_TOKEN:?put it in .env}
    HOOKFLEET_SECRET_KEY: ${HOOKFLEET_SECRET_KEY:?put it in .env}
    HOOKFLEET_ALLOW_NETWORKS: ${HOOKFLEET_ALLOW_NETWORKS:-}
    HOOKFLEET_PARTITIONS: "4"

services:
  migrate:
    <<: *hookfleet
    command: [migrate] # waits for Kafka and PostgreSQL itself
    depends_on: [kafka, postgres]

  hookfleet:
    <<: *hookfleet
    command: [serve]
    depends_on:
      migrate: {condition: service_completed_successfully}
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9464:9464"]
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:9464/readyz"]
      interval: 5s
      start_period: 1m
    stop_grace_period: 90s
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.1.2
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      # For emitters that use transactions.
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: hookfleet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

volumes:
  kafka:
  postgres:
