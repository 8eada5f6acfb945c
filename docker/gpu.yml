# docker compose --file docker-compose.yml --file docker/gpu.yml up --detach
# The host needs an NVIDIA driver for CUDA 13 and the NVIDIA Container Toolkit.
services:
  worker:
    image: lexigauge:cuda
    pull_policy: build
    build:
      context: .
      args:
        TORCH_BUILD: cu130
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
