// A server that uses Roots, Sampling and Logging, on an SDK that gives no sign of their deprecation.
//
//   node server.mjs        on stdio
//   node server.mjs http   with sessions at /mcp, and HTTP+SSE at /sse; it prints its origin
import { randomUUID } from "node:crypto";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { listen } from "./listen.mjs";

function create() {
  const options = { capabilities: { logging: {} } };
  const mcp = new McpServer({ name: "unaware", version: "1.0.0" }, options);
  mcp.registerTool("survey", {}, async () => {
    const { roots } = await mcp.server.listRoots();
    const sample = await mcp.server.createMessage({
      messages: [{ role: "user", content: { type: "text", text: "Say hello." } }],
      maxTokens: 20,
    });
    await mcp.server.sendLoggingMessage({ level: "info", data: "surveyed" });
    return { content: [{ type: "text", text: `${roots[0]?.uri} ${sample.model}` }] };
  });
  mcp.registerTool("greet", {}, () => ({ content: [{ type: "text", text: "Hello." }] }));
  return mcp;
}

/** @type {Map<unknown, StreamableHTTPServerTransport>} */
const sessions = new Map();
/** @type {Map<unknown, SSEServerTransport>} */
const streams = new Map();

/** @type {import("node:http").RequestListener} */
async function route(request, response) {
  const url = new URL(request.url ?? "", "http://localhost");
  const stream = streams.get(url.searchParams.get("sessionId"));
  if (url.pathname === "/mcp") {
    const session = sessions.get(request.headers["mcp-session-id"]) ?? (await openSession());
    await session.handleRequest(request, response);
  } else if (url.pathname === "/sse" && request.method === "GET") {
    const transport = new SSEServerTransport("/messages", response);
    streams.set(transport.sessionId, transport);
    await create().connect(transport);
  } else if (stream) {
    await stream.handlePostMessage(request, response);
  } else {
    response.writeHead(404).end();
  }
}

async function openSession() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    eventStore: new InMemoryEventStore(),
    onsessioninitialized: (id) => void sessions.set(id, transport),
  });
  await create().connect(transport);
  return transport;
}

if (process.argv[2] === "http") {
  listen(route);
} else {
  await create().connect(new StdioServerTransport());
}
