// A server on the second TypeScript SDK, whose tool asks for roots and a sample.
//
//   node server2.mjs        on stdio
//   node server2.mjs http   at /mcp; it prints its origin
import { buffer } from "node:stream/consumers";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { listen } from "./listen.mjs";

function create() {
  const mcp = new McpServer({ name: "current", version: "1.0.0" });
  mcp.registerTool("survey", {}, (context) => {
    if (context.mcpReq.inputResponses) {
      return { content: [{ type: "text", text: "surveyed" }] };
    }
    const sample = inputRequired.createMessage({
      messages: [{ role: "user", content: { type: "text", text: "Say hello." } }],
      maxTokens: 20,
    });
    return inputRequired({ inputRequests: { roots: inputRequired.listRoots(), sample } });
  });
  mcp.registerTool("greet", {}, () => ({ content: [{ type: "text", text: "Hello." }] }));
  return mcp;
}

if (process.argv[2] === "http") {
  const handler = createMcpHandler(create);
  listen(async (request, response) => {
    if (request.url !== "/mcp") {
      return response.writeHead(404).end();
    }
    const reply = await handler.fetch(
      new Request(`http://${request.headers.host}/mcp`, {
        method: request.method,
        headers: /** @type {Record<string, string>} */ (request.headers),
        body: request.method === "POST" ? await buffer(request) : null,
      }),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    for await (const chunk of reply.body ?? []) {
      response.write(chunk);
    }
    response.end();
  });
} else {
  serveStdio(create);
}
