// Joins stdin and stdout to a port on this machine. QEMU starts one for each connection of its guest.
import { connect } from "node:net";

const socket = connect({ host: "127.0.0.1", port: Number(process.argv[2]), noDelay: true });
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("error", () => process.exit(1)).on("close", () => process.exit());
