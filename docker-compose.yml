# Placeguard and all that it needs, on one machine. Run deploy/make-env.sh first.
# docs/deployment.md is the manual.
name: placeguard

x-server: &server
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-environment: &environment
  PLACEGUARD_KAFKA: kafka:19092
  PLACEGUARD_REDIS: redis://:${REDIS_PASSWORD:?run deploy/make-env.sh}@redis:6379
  PLACEGUARD_ERASURE_KEY: ${PLACEGUARD_ERASURE_KEY:?run deploy/make-env.sh}
  PLACEGUARD_WORKER__ENGINE: ${PLACEGUARD_WORKER__ENGINE:-native}
  PLACEGUARD_WORKER__HOST: 0.0.0.0
  # The rest of .env is passed on, but for these.
  PLACEGUARD_CONSOLE__TOKENS: ""
  GRAFANA_PASSWORD: ""

x-placeguard: &placeguard
  <<: *server
  build:
    context: .
    dockerfile: deploy/Dockerfile
  env_file: [.env]
  environment: *environment
  init: true
  cap_drop: [ALL]
  stop_grace_period: 60s
  depends_on:
    redis: {condition: service_healthy}
    topics: {condition: service_completed_successfully}

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 3m

x-ready: &ready |
  import http.client, sys
  server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
  server.request("GET", "/readyz")
  answer = server.getresponse()
  print(answer.read().decode())
  sys.exit(answer.status != 200)

services:
  kafka:
    <<: *server
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
    ports: [127.0.0.1:9092:9092]
    volumes: [kafka:/var/lib/kafka/data]
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, kafka:19092]
      interval: 30s
      timeout: 30s

  redis:
    <<: *server
    image: redis:8.2-alpine
    command: >-
      redis-server --requirepass "${REDIS_PASSWORD:?run deploy/make-env.sh}"
      --appendonly yes --appendfsync always --save ""
      --maxmemory ${REDIS_MAXMEMORY:-4gb} --maxmemory-policy noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/make-env.sh}
    volumes: [redis:/data]
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      # redis-cli exits with 0 even when the answer is LOADING.
      test: [CMD-SHELL, redis-cli ping | grep -qx PONG]

  topics:
    <<: *placeguard
    command: [topics]
    restart: "no"
    depends_on:
      kafka: {condition: service_healthy}

  tip-classifier:
    <<: *placeguard
    command: [worker, tip-classifier]
    volumes: [models:/models]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *ready, "9401"]

  profile-updater:
    <<: *placeguard
    command: [worker, profile-updater]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *ready, "9402"]

  risk-worker:
    <<: *placeguard
    command: [worker, risk-worker]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *ready, "9403"]

  console:
    <<: *placeguard
    command: [console]
    environment:
      <<: *environment
      PLACEGUARD_CONSOLE__HOST: 0.0.0.0
      PLACEGUARD_CONSOLE__TOKENS: ${PLACEGUARD_CONSOLE__TOKENS:?run deploy/make-env.sh}
    ports: [127.0.0.1:8400:8400]
    volumes: [models:/models:ro]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *ready, "8400"]

  demo:
    <<: *placeguard
    profiles: [demo]
    entrypoint: [placeguard-demo]
    restart: "no"

  prometheus:
    <<: *server
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    ports: [127.0.0.1:9090:9090]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, http://127.0.0.1:9090/-/ready]

  grafana:
    <<: *server
    image: grafana/grafana:12.3.2
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/make-env.sh}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/moderation.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: [127.0.0.1:3000:3000]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, http://127.0.0.1:3000/api/health]

volumes:
  kafka:
  redis:
  models:
  prometheus:
  grafana:
