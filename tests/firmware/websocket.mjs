// What the WebSocket example dials: websocket.mjs PORT. As at xiaozhi's endpoint, a client dials it
// too, and each side gets the other's messages as they are.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { WebSocketClientTransport } from "@modelcontextprotocol/sdk/client/websocket.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { WebSocketServer } from "ws";

const MAX_MESSAGE = 512;
const UPTIME = { uri: "clock://uptime" };
const WORDS = '"é"\n😀'.repeat(40);
const FOREIGN = { "example.com/trace": "x".repeat(6000) };

const port = Number(process.argv[2]);
let dials = 0;
// The first dial is turned down.
const server = new WebSocketServer({ host: "127.0.0.1", port, verifyClient: () => ++dials > 1 });
const connections = on(server, "connection");

/** The next connection, with its TCP socket. @param {string} path */
async function accept(path) {
  /** @type {[import("ws").WebSocket, import("node:http").IncomingMessage]} */
  const [socket, request] = (await connections.next()).value;
  assert.equal(request.url, path);
  return { socket, tcp: request.socket };
}

/** The board's next connection. */
async function board() {
  const { socket, tcp } = await accept("/mcp/?token=secret");
  const messages = on(socket, "message");
  const receive = async () => {
    const [data, isBinary] = (await messages.next()).value;
    assert(!isBinary && !data.includes("\n"), "a message must be text, with no line ending");
    return JSON.parse(data);
  };
  const reply = async () => {
    for (;;) {
      const message = await receive();
      if (!message.method) return message;
    }
  };
  return { socket, tcp, receive, reply };
}

/** @param {number} id @param {string} method @param {object} params */
const request = (id, method, params) =>
  JSON.stringify({ jsonrpc: "2.0", id, method, params }, null, 1);
/** @param {number} id */
const add = (id) => request(id, "tools/call", { name: "add", arguments: { a: id, b: 1 } });

async function officialClient() {
  const device = (await board()).socket;
  const client = new Client({ name: "firmware-test", version: "1.0.0" });
  client.onerror = (error) => assert.fail(error);
  const connected = client.connect(
    new WebSocketClientTransport(new URL(`ws://127.0.0.1:${port}/`)),
  );
  const { socket } = await accept("/");
  let lastLength = 0;
  socket.on("message", (data, binary) => device.send(data, { binary }));
  device.on("message", (data, binary) => {
    lastLength = Buffer.byteLength(String(data));
    socket.send(data, { binary });
  });
  await connected;

  const pages = [];
  let cursor;
  do {
    const page = await client.listTools({ cursor });
    assert(lastLength <= MAX_MESSAGE, `a page of ${lastLength} bytes`);
    pages.push(page.tools.map((tool) => tool.name));
    cursor = page.nextCursor;
  } while (cursor);
  assert.deepEqual(pages, [["echo"], ["add"]]);

  for (const _meta of [{}, FOREIGN]) {
    const { content } = await client.callTool({ name: "echo", arguments: { text: WORDS }, _meta });
    assert.deepEqual(content, [{ type: "text", text: WORDS }]);
  }
  const tooLong = client.callTool({ name: "echo", arguments: { text: "x".repeat(70_000) } });
  await assert.rejects(tooLong, /frame too long/);

  const updated = new Promise((resolve) =>
    client.setNotificationHandler(ResourceUpdatedNotificationSchema, resolve),
  );
  await client.subscribeResource(UPTIME);
  assert.deepEqual((await updated).params, UPTIME);
  device.close(1000);
  assert.equal((await once(device, "close"))[0], 1000, "the board must answer a closing handshake");
  await client.close();
}

async function unusualPeer() {
  const { socket, tcp, receive, reply } = await board();
  socket.send(request(1, "initialize", { capabilities: {} }));
  assert.equal((await reply()).result.protocolVersion, "2024-11-05");

  // Fragments of one byte, with a ping among them and an empty last one.
  const pong = once(socket, "pong");
  for (const [at, character] of [...add(2)].entries()) {
    socket.send(character, { fin: false });
    if (at === 9) socket.ping("p".repeat(125));
  }
  socket.send("");
  assert.equal((await reply()).result.content[0].text, "3");
  assert.equal(String((await pong)[0]), "p".repeat(125));

  // Announcements drop the board's read inside a frame's header, and inside its payload.
  socket.send(request(3, "resources/subscribe", UPTIME));
  assert.deepEqual((await reply()).result, {});
  const frame = Buffer.concat([Buffer.from([0x81, 126, 0, 200]), Buffer.from(add(4).padEnd(200))]);
  for (const piece of [frame.subarray(0, 3), frame.subarray(3, 50)]) {
    tcp.write(piece);
    for (const _ of [1, 2]) assert.deepEqual((await receive()).params, UPTIME);
  }
  tcp.write(frame.subarray(50));
  assert.equal((await reply()).result.content[0].text, "5");

  socket.send(add(5), { fin: false }, () => socket.terminate());
}

async function afterACut() {
  const { socket, receive } = await board();
  socket.send(request(6, "ping", {}));
  assert.deepEqual(await receive(), { jsonrpc: "2.0", id: 6, result: {} });
}

await officialClient();
await unusualPeer();
await afterACut();
process.exit();
