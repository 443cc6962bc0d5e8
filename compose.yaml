# commonwhy for a team, with its studies in PostgreSQL. See docs/guides/hosting.md.
services:
  app:
    build: .
    init: true
    restart: unless-stopped
    environment:
      COMMONWHY_DB: postgresql://commonwhy@database/commonwhy
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in a file named .env}
      COMMONWHY_SYSTEM: ${COMMONWHY_SYSTEM:-best}
      # Only this machine reaches the port, so its proxy is trusted to say who each visitor is.
      # Its requests arrive from a private address of Docker's.
      FORWARDED_ALLOW_IPS: "127.0.0.0/8,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,::1,fc00::/7"
    ports:
      - 127.0.0.1:7860:7860
    volumes:
      - models:/models
      - files:/data
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: commonwhy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in a file named .env}
    volumes:
      - studies:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets a new database up answers on its socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "commonwhy"]
      interval: 5s
      retries: 24

volumes:
  models:
  files:
  studies:
