// Drives @modelcontextprotocol/sdk 1.x.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { capabilities, commonOrders, handlers, identity, obey, server, url } from "./orders.mjs";

const client = new Client(identity, { capabilities });
client.setRequestHandler(types.ElicitRequestSchema, handlers.elicit);
client.setRequestHandler(types.ListRootsRequestSchema, handlers.roots);
client.setRequestHandler(types.CreateMessageRequestSchema, handlers.sample);
client.setNotificationHandler(types.ResourceUpdatedNotificationSchema, handlers.updated);
client.setNotificationHandler(types.ResourceListChangedNotificationSchema, handlers.listChanged);
client.setNotificationHandler(types.LoggingMessageNotificationSchema, handlers.log);

const transport = url ? new StreamableHTTPClientTransport(url) : new StdioClientTransport(server);
await obey(
  () => client.connect(transport),
  commonOrders(client, (params, options) => client.callTool(params, undefined, options)),
);
await client.close();
