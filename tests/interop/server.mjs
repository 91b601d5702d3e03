// A server that uses Roots, Sampling and Logging, on an SDK that gives no sign of their deprecation.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const mcp = new McpServer({ name: "unaware", version: "1.0.0" }, { capabilities: { logging: {} } });

mcp.registerTool("survey", {}, async () => {
  const { roots } = await mcp.server.listRoots();
  const sample = await mcp.server.createMessage({
    messages: [{ role: "user", content: { type: "text", text: "Say hello." } }],
    maxTokens: 20,
  });
  await mcp.server.sendLoggingMessage({ level: "info", data: "surveyed" });
  return { content: [{ type: "text", text: `${roots[0]?.uri} ${sample.model}` }] };
});

await mcp.connect(new StdioServerTransport());
