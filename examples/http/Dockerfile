ARG BASE=debian:stable-slim
FROM ${BASE}
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends nodejs && rm -rf /var/lib/apt/lists/*
COPY server.js /app/
USER 10001
ENTRYPOINT ["node", "/app/server.js"]
