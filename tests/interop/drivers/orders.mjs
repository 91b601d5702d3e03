// What the drivers of both TypeScript SDKs share. README.md describes orders and reports.
import { createInterface } from "node:readline";

/**
 * @typedef {import("@modelcontextprotocol/sdk/client/index.js").Client} Client1
 * @typedef {import("@modelcontextprotocol/client").Client} Client2
 * @typedef {Record<string, (params: any) => Promise<unknown>>} Orders
 */

const [revision = "", command = "", ...args] = process.argv.slice(2);
export const modern = revision === "2026-07-28";
export const server = { command, args };
export const url = command.startsWith("http://") ? new URL(command) : undefined;
export const identity = { name: "interop", version: "1.0.0" };
export const capabilities = { elicitation: { form: {} }, roots: {}, sampling: {} };

/** @type {import("@modelcontextprotocol/client").ElicitResult} */
let answer = { action: "cancel" };

/** @param {string} kind @param {unknown} value */
export function report(kind, value) {
  console.log(JSON.stringify([kind, value]));
}

export const handlers = {
  /** @param {{params: {message: string}}} request */
  elicit({ params }) {
    report("question", params.message);
    return /** @type {any} */ (answer);
  },
  roots: () => ({ roots: [{ uri: "file:///project" }] }),
  sample: () =>
    /** @type {const} */ ({
      role: "assistant",
      model: "parrot",
      content: { type: "text", text: "Hello." },
    }),
  /** @param {{params: {uri: string}}} notification */
  updated: ({ params }) => report("updated", params.uri),
  listChanged: () => report("list_changed", "resources"),
  /** @param {{params: {data?: unknown}}} notification */
  log: ({ params }) => report("log", params.data),
};

/**
 * @param {Client1 | Client2} client
 * @param {(params: any, options: object) => Promise<unknown>} callTool
 * @returns {Orders} the orders that are the same on both SDKs
 */
export function commonOrders(client, callTool) {
  const abort = new AbortController();
  /** @type {Promise<unknown> | undefined} */
  let started;
  /** @param {{progress: number, total?: number}} step */
  const onprogress = (step) => report("progress", [step.progress, step.total]);
  return {
    tools: () => client.listTools(),
    call: ({ answer: next, ...params }) => {
      answer = next;
      return callTool(params, { onprogress });
    },
    start: async (params) => {
      started = callTool(params, { onprogress, signal: abort.signal }).catch(() => "cancelled");
    },
    cancel: async () => {
      abort.abort();
      return started;
    },
    resources: () => client.listResources(),
    read: (params) => client.readResource(params),
    prompt: (params) => client.getPrompt(params),
    complete: (params) => client.complete(params),
    subscribe: (params) => client.subscribeResource(params),
    unsubscribe: (params) => client.unsubscribeResource(params),
    log_level: ({ level }) => client.setLoggingLevel(level),
  };
}

/** @param {() => Promise<unknown>} action */
async function attempt(action) {
  try {
    report("result", (await action()) ?? null);
    return true;
  } catch (error) {
    report("error", error instanceof Error ? error.message : String(error));
    return false;
  }
}

/** @param {() => Promise<unknown>} connect @param {Orders} orders */
export async function obey(connect, orders) {
  if (!(await attempt(connect))) return;
  for await (const line of createInterface({ input: process.stdin })) {
    const [order, params] = JSON.parse(line);
    await attempt(() => orders[order](params));
  }
}
