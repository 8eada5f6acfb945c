# Run docker/make-env.sh once, then `docker compose up --detach`. docs/deployment.md has the rest.
name: lexigauge

x-lexigauge: &lexigauge
  image: lexigauge
  environment:
    LEXIGAUGE_DATABASE_URL: postgresql://lexigauge:${POSTGRES_PASSWORD:?run docker/make-env.sh}@database/lexigauge
    LEXIGAUGE_WORKER_TOKEN: ${LEXIGAUGE_WORKER_TOKEN:?run docker/make-env.sh}
    LEXIGAUGE_WORKER_URLS: http://worker:8001
    LEXIGAUGE_CORS_ORIGINS: ${LEXIGAUGE_CORS_ORIGINS:-}
  volumes:
    - data:/data
  init: true
  stop_grace_period: 40s
  security_opt:
    - no-new-privileges:true

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: lexigauge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-env.sh}
    volumes:
      - database:/var/lib/postgresql/data
    shm_size: 256m
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "lexigauge"]
      interval: 5s
      retries: 12
    restart: unless-stopped

  migrate:
    <<: *lexigauge
    build: .
    command: ["migrate"]
    healthcheck:
      disable: true
    depends_on:
      database:
        condition: service_healthy

  api:
    <<: *lexigauge
    pull_policy: never
    command: ["serve", "--no-worker", "--host", "0.0.0.0", "--port", "8000"]
    ports:
      - "127.0.0.1:8000:8000"
    depends_on:
      migrate:
        condition: service_completed_successfully
    restart: unless-stopped

  worker:
    <<: *lexigauge
    pull_policy: never
    command: ["worker", "--host", "0.0.0.0", "--port", "8001"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8001/healthz', timeout=5)"]
      interval: 10s
      start_period: 60s
    depends_on:
      migrate:
        condition: service_completed_successfully
    restart: unless-stopped

volumes:
  database:
  data:
