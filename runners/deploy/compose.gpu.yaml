# Gives each worker pool a GPU:  docker compose -f compose.yaml -f compose.gpu.yaml up -d

services:
  pool1:
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["0"], capabilities: [gpu]}]
  pool2:
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["1"], capabilities: [gpu]}]
