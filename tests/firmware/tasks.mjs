// The official TypeScript client on the image `tasks`: tasks.mjs QMP_SOCKET COMMAND...
import assert from "node:assert/strict";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [monitor = "", command = "", ...args] = process.argv.slice(2);
const CALIBRATED = [{ type: "text", text: "Calibrated." }];
const POLLING = { pollIntervalMs: 50 };

/**
 * Runs `work` on a new client and a new bridge, and ends both.
 * @template T
 * @param {TasksClientExtension[]} extensions
 * @param {(client: Client) => Promise<T>} work
 */
async function connected(extensions, work) {
  const client = new Client(
    { name: "firmware-test", version: "1.0.0" },
    { versionNegotiation: { mode: "auto" }, extensions },
  );
  await client.connect(new StdioClientTransport({ command, args }));
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

/** @template T @param {(tasks: TasksClientExtension) => Promise<T>} work */
function withTasks(work) {
  const tasks = new TasksClientExtension();
  return connected([tasks], () => work(tasks));
}

/** @param {TasksClientExtension} tasks @param {number} ms */
async function start(tasks, ms) {
  const outcome = await tasks.callTool({ name: "calibrate", arguments: { step_ms: ms } });
  assert(outcome.kind === "task", JSON.stringify(outcome));
  return outcome.task.taskId;
}

/** @param {TasksClientExtension} tasks @param {string} id */
async function finish(tasks, id) {
  const task = await tasks.waitFor(id, POLLING);
  assert(task.status === "completed", JSON.stringify(task));
  assert.deepEqual(task.result.content, CALIBRATED);
}

async function resetBoard() {
  const socket = connect(monitor);
  socket.write('{"execute":"qmp_capabilities"}\n{"execute":"system_reset"}\n');
  for await (const line of createInterface(socket)) {
    if (JSON.parse(line).event === "RESET") {
      return socket.destroy();
    }
  }
  assert.fail("QEMU did not reset the board");
}

const first = await withTasks((tasks) => start(tasks, 150));
const endless = await withTasks(async (tasks) => {
  await finish(tasks, first);
  return start(tasks, 60_000);
});
await withTasks(async (tasks) => {
  assert.equal((await tasks.get(endless)).status, "working");
  await tasks.cancel(endless);
  assert.equal((await tasks.get(endless)).status, "cancelled");

  // The sensor is free again, so the handler has heard of that.
  const lost = await start(tasks, 60_000);
  await resetBoard();
  await assert.rejects(tasks.get(lost), { code: -32602, message: /restarted/ });
  const later = await start(tasks, 1);
  assert(![first, endless, lost].includes(later));
  await finish(tasks, later);
});
await connected([], async (client) => {
  const { content } = await client.callTool({ name: "calibrate", arguments: { step_ms: 1 } });
  assert.deepEqual(content, CALIBRATED);
});
