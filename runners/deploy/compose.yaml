# A cluster on one machine. No port is published, and its network has no way out.
#
#   export DATA=/srv/scanveil KEY_FILE=/etc/scanveil/key OWNER=$(id -u):$(id -g)
#   docker compose up -d --build
#   docker compose run --rm scanveil run /data/in -o /data/out \
#       --key-file /run/secrets/key --runner flink --flink_master=jobmanager:8081

x-flink: &flink
  image: flink:1.20-java17
  restart: unless-stopped
  # The image's entry point rewrites its configuration, so it gets a copy.
  entrypoint:
    - sh
    - -c
    - >-
      cat /config.yaml > /opt/flink/conf/config.yaml && chown flink /checkpoints
      && exec /docker-entrypoint.sh "$$0"
  # The entry point drops to the user flink.
  user: root
  volumes: ["./config.yaml:/config.yaml:ro", "checkpoints:/checkpoints"]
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

# A TaskManager and its workers call each other on loopback, so they share a network namespace.
# A container that restarts gets a new one. So it belongs to a third, which only sleeps, as in a pod.
x-node: &node
  image: flink:1.20-java17
  entrypoint: [sleep, infinity]
  init: true
  restart: unless-stopped
  networks: [cluster]

services:
  jobmanager:
    <<: *flink
    command: [jobmanager]
    networks: [cluster]

  node1: *node
  taskmanager1:
    <<: *flink
    command: [taskmanager]
    network_mode: service:node1
  pool1:
    <<: *python
    build: {context: ../.., dockerfile: runners/deploy/Dockerfile}
    restart: unless-stopped
    network_mode: service:node1

  node2: *node
  taskmanager2:
    <<: *flink
    command: [taskmanager]
    network_mode: service:node2
  pool2:
    <<: *python
    restart: unless-stopped
    network_mode: service:node2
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

volumes:
  checkpoints:

secrets:
  key:
    file: ${KEY_FILE:?the file that holds the key}
