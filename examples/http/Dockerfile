ARG BASE=node:26-slim
FROM ${BASE}
COPY server.js /app/
USER 10001
ENTRYPOINT ["node", "/app/server.js"]
