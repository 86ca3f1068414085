# Two gateways on one PostgreSQL. Put SLUIS_MASTER_KEY and POSTGRES_PASSWORD in .env (each `openssl rand -hex 32`).
services:
  sluis:
    build: .
    deploy: { replicas: 2 }
    ports: ["127.0.0.1:8787-8788:8787"]
    environment:
      SLUIS_DATABASE_URL: postgres://sluis:${POSTGRES_PASSWORD:?}@postgres/sluis
      SLUIS_MASTER_KEY: ${SLUIS_MASTER_KEY:?}
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
      GEMINI_API_KEY:
    depends_on:
      postgres: { condition: service_healthy }
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: sluis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["records:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "sluis"]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  records:
