# A cluster on one machine. No port is published, and its network has no way out.
#
#   export DATA=/srv/scanveil KEY_FILE=/etc/scanveil/key OWNER=$(id -u):$(id -g)
#   docker compose up -d --build
#   docker compose run --rm scanveil run /data/in -o /data/out \
#       --key-file /run/secrets/key --runner flink --flink_master=jobmanager:8081

x-flink: &flink
  image: flink:1.20-java17
  restart: unless-stopped
  networks: [cluster]
  # The image's entry point rewrites its configuration, so it gets a copy.
  entrypoint:
    - sh
    - -c
    - cat /config.yaml > /opt/flink/conf/config.yaml && exec /docker-entrypoint.sh "$$0"
  volumes: ["./config.yaml:/config.yaml:ro"]
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      rest.address: jobmanager

# Only these containers see the data and the key.
x-python: &python
  image: scanveil
  user: ${OWNER:?the user and group that own the data, as in 1000:1000}
  volumes: ["${DATA:?the folder with inputs, outputs and state}:/data"]
  secrets: [key]

services:
  jobmanager:
    <<: *flink
    command: [jobmanager]

  taskmanager1:
    <<: *flink
    command: [taskmanager]
  pool1:
    <<: *python
    build: {context: ../.., dockerfile: runners/deploy/Dockerfile}
    restart: unless-stopped
    # A TaskManager and its workers call each other on loopback.
    network_mode: service:taskmanager1

  taskmanager2:
    <<: *flink
    command: [taskmanager]
  pool2:
    <<: *python
    restart: unless-stopped
    network_mode: service:taskmanager2
    depends_on: [pool1]

  scanveil:
    <<: *python
    profiles: [submit]
    entrypoint: [scanveil]
    networks: [cluster]
    environment:
      SCANVEIL_STATE: /data/state

networks:
  cluster:
    internal: true

secrets:
  key:
    file: ${KEY_FILE:?the file that holds the key}
