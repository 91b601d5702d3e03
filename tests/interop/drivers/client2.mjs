// Drives @modelcontextprotocol/client 2.x.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  capabilities,
  commonOrders,
  handlers,
  identity,
  modern,
  obey,
  server,
  url,
} from "./orders.mjs";

const client = new Client(identity, {
  capabilities,
  versionNegotiation: modern ? { mode: "auto" } : undefined,
});
client.setRequestHandler("elicitation/create", handlers.elicit);
client.setRequestHandler("roots/list", handlers.roots);
client.setRequestHandler("sampling/createMessage", handlers.sample);
client.setNotificationHandler("notifications/resources/updated", handlers.updated);
client.setNotificationHandler("notifications/resources/list_changed", handlers.listChanged);
client.setNotificationHandler("notifications/message", handlers.log);

/** @type {Record<string, string> | undefined} */
let _meta;
/** @type {import("@modelcontextprotocol/client").McpSubscription} */
let subscription;

const orders = commonOrders(client, (params, options) =>
  client.callTool({ ...params, _meta }, options),
);
if (modern) {
  orders.subscribe = async ({ uri }) => {
    subscription = await client.listen({
      resourceSubscriptions: [uri],
      resourcesListChanged: true,
    });
  };
  orders.unsubscribe = () => subscription.close();
  orders.log_level = async ({ level }) => {
    _meta = { "io.modelcontextprotocol/logLevel": level };
  };
}

const transport = url ? new StreamableHTTPClientTransport(url) : new StdioClientTransport(server);
await obey(() => client.connect(transport), orders);
await client.close();
