// Has @modelcontextprotocol/sdk 1.x use a session of the conformance-server at the URL it is given.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";

const url = new URL(process.argv[2]);
const uri = "test://pump";
const client = new Client(
  { name: "session", version: "1" },
  { capabilities: { elicitation: {}, roots: {}, sampling: {} } },
);
/** @type {Error[]} */
const errors = [];
client.onerror = (error) => errors.push(error);
client.setRequestHandler(types.ElicitRequestSchema, ({ params }) => ({
  action: "accept",
  content: { username: params.message, email: "a@example.com", name: "Ada" },
}));
client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///a" }] }));
client.setRequestHandler(types.CreateMessageRequestSchema, () => ({
  role: "assistant",
  content: { type: "text", text: "Hello," },
  model: "none",
}));

/**
 * Does `act`, awaits the notification that the pump has changed, and says how many calls run.
 * @param {() => void} act
 */
async function runningAfter(act) {
  await new Promise((resolve) => {
    client.setNotificationHandler(types.ResourceUpdatedNotificationSchema, resolve);
    act();
  });
  const [content] = (await client.readResource({ uri })).contents;
  return "text" in content && content.text;
}

const transport = new StreamableHTTPClientTransport(url);
await client.connect(transport);
await client.subscribeResource({ uri });

const stops = [new AbortController(), new AbortController()];
for (const [place, { signal }] of stops.entries()) {
  const start = () => assert.rejects(client.callTool({ name: "run_pump" }, undefined, { signal }));
  assert.equal(await runningAfter(start), `${place + 1}`);
}
assert.equal(await runningAfter(() => stops[0].abort()), "1");
assert.equal(await runningAfter(() => stops[1].abort()), "0");
console.log("ok   sdk 1.x hears of changes, and its cancellation stops the call that it names");

await Promise.all(
  ["ada", "bob", "cyd"].map(async (message) => {
    const result = await client.callTool({ name: "test_elicitation", arguments: { message } });
    assert.match(JSON.stringify(result), new RegExp(message));
  }),
);
const round = await client.callTool({ name: "test_input_required_result_multiple_inputs" });
assert.deepEqual(round.content, [{ type: "text", text: "Hello, Ada, of file:///a" }]);
console.log("ok   it answers the questions of three calls at once, and three of one call");

let logged = 0;
client.setNotificationHandler(types.LoggingMessageNotificationSchema, () => {
  logged += 1;
});
for (const level of /** @type {const} */ (["error", "info"])) {
  await client.setLoggingLevel(level);
  await client.callTool({ name: "test_tool_with_logging" });
  assert.equal(logged, level === "info" ? 3 : 0);
}
console.log("ok   its session keeps its log level");
assert.deepEqual(errors, []);

const { sessionId } = transport;
await transport.terminateSession();
await client.close();
await client.connect(new StreamableHTTPClientTransport(url, { sessionId }));
await assert.rejects(client.ping(), { code: 404 });
await client.close();
console.log("ok   the session that it has ended gets 404");
