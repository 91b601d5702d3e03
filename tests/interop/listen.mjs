import { createServer } from "node:http";

/**
 * Serves on a free loopback port, and prints the origin.
 * @param {import("node:http").RequestListener} route
 */
export function listen(route) {
  const server = createServer(route).listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`http://127.0.0.1:${port}`);
  });
}
