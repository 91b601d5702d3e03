// The official TypeScript client on a micro:bit image: client.mjs minimal|board REVISION COMMAND...
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [image, revision, command = "", ...args] = process.argv.slice(2);
const modern = revision === "2026-07-28";
const client = new Client(
  { name: "firmware-test", version: "1.0.0" },
  { versionNegotiation: modern ? { mode: "auto" } : undefined },
);

/** @param {string} name @param {Record<string, unknown>} values */
async function text(name, values, fails = false) {
  const { content, isError = false } = await client.callTool({ name, arguments: values });
  assert.equal(isError, fails, `${name}: ${JSON.stringify(content)}`);
  assert(content[0]?.type === "text");
  return content[0].text;
}

async function minimal() {
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["echo", "add", "set_led"],
  );
  assert.equal(await text("set_led", { on: true, brightness: 40 }), "ok");
  assert.match(await text("set_led", { on: true, brightness: 150 }, true), /brightness.*100/);
}

async function board() {
  for (const high of [true, false]) {
    await text("gpio_write", { pin: 0, high });
    assert.equal(await text("gpio_read", { pin: 0 }), high ? "high" : "low");
  }
  // The list gives the client the output schema to hold the result to.
  await client.listTools();
  const dimmed = await client.callTool({ name: "set_led_level", arguments: { level: 0.333 } });
  assert.deepEqual(dimmed.structuredContent, { percent: 33, level: 0.33 });

  const uri = "gpio://pins";
  const updated = new Promise((resolve) => {
    client.setNotificationHandler("notifications/resources/updated", (n) => resolve(n.params.uri));
  });
  await (modern
    ? client.listen({ resourceSubscriptions: [uri] })
    : client.subscribeResource({ uri }));
  assert.equal(await text("pulse", { pin: 0, ms: 50 }), "done");
  assert.equal(await updated, uri);
}

await client.connect(new StdioClientTransport({ command, args }));
try {
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  assert.equal(await text("echo", { text: '"é"\n😀' }), '"é"\n😀');
  assert.equal(await text("add", { a: 2 ** 31 - 1, b: 1 }), `${2 ** 31}`);
  await (image === "board" ? board() : minimal());
} finally {
  await client.close();
}
