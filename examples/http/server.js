// A handler in any language is an HTTP server. The status code says what becomes of the record.
const http = require("node:http");

const server = http.createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  const { "kafka-topic": topic, "kafka-partition": partition, "kafka-offset": offset } = request.headers;
  // The key is percent-encoded, and absent if the record has none.
  console.log(topic, partition, offset, request.headers["kafka-key"] ?? "-", body.length);
  // 2xx: finished. 503: not now. 500: try again. 422: never.
  response.writeHead(204).end();
});

server.listen(8080, "127.0.0.1");
// This arrives only after the consumer has made its last call.
process.on("SIGTERM", () => server.close());
