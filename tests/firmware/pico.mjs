// Boots a flat image of a Pico's flash under rp2040js, and is its USB host: pico.mjs IMAGE CELSIUS
//
// The serial port is a TCP socket on loopback: connecting opens it and raises DTR, and disconnecting
// closes it. SIGUSR2 replugs the cable. Stdout gets `port N`, `led on|off`, `closed` and `replugged`.
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { setImmediate, setTimeout } from "node:timers/promises";
import { ConsoleLogger, GPIOPinState, LogLevel, Simulator } from "rp2040js";

const [image = "", celsius = ""] = process.argv.slice(2);
const { rp2040, clock } = new Simulator();
const { core, usbCtrl: usb, usbDPRAM: ram, usbDPRAMView: registers } = rp2040;
const PACKET = 64;
const AVAILABLE = 1 << 10;
const FULL = 1 << 15;
const LENGTH = 0x3ff;

/** @template T @typedef {Generator<undefined, T>} Steps Each `yield` lets the processor run. */
/** @typedef {{ in: number, out: number }} Endpoints */

// The package's own host takes each packet as it is offered and never sets DTR on the interface. This
// one leaves a packet in its endpoint until a host would fetch it.
usb.DPRAMUpdated = () => {};

/** An endpoint's buffer, if the firmware has handed it over. @param {number} endpoint @param {boolean} out */
function buffer(endpoint, out) {
  const at = endpoint * 8 + (out ? 4 : 0);
  const control = registers.getUint32(0x80 + at, true);
  if (!(control & AVAILABLE)) return undefined;
  const start = endpoint === 0 ? 0x100 : registers.getUint32(at, true) & 0xffc0;
  return {
    bytes: ram.subarray(start, start + (control & LENGTH)),
    /** @param {number} length */
    complete(length) {
      const kept = control & ~(AVAILABLE | FULL | LENGTH);
      registers.setUint32(0x80 + at, kept | (out ? FULL : 0) | length, true);
      // @ts-expect-error: it is private, and there is no other way to raise the interrupt.
      usb.indicateBufferReady(endpoint, out);
    },
  };
}

/** @param {number} endpoint */
function take(endpoint) {
  const from = buffer(endpoint, false);
  from?.complete(from.bytes.length);
  return from && Buffer.from(from.bytes);
}

/** @param {number} endpoint @param {Uint8Array} packet */
function give(endpoint, packet) {
  const to = buffer(endpoint, true);
  to?.bytes.set(packet);
  to?.complete(packet.length);
  return to !== undefined;
}

/** @template T @param {() => T | undefined | false} attempt @returns {Steps<T>} */
function* until(attempt) {
  for (;;) {
    yield;
    const outcome = attempt();
    if (outcome) return outcome;
  }
}

/** A control transfer. @param {number} type @param {number} request @param {number} value */
function* control(type, request, value) {
  const reads = type >= 0x80;
  usb.sendSetupPacket(Uint8Array.of(type, request, value, value >> 8, 0, 0, reads ? 255 : 0, 0));
  const packets = [];
  do packets.push(yield* until(() => take(0)));
  while (packets.at(-1)?.length === PACKET);
  if (reads) yield* until(() => give(0, new Uint8Array()));
  yield;
  return Buffer.concat(packets);
}

let resets = 0;
usb.onResetReceived = () => resets++;

/** @returns {Steps<Endpoints>} */
function* enumerate() {
  const before = resets;
  usb.resetDevice();
  yield* until(() => resets > before);
  yield;
  yield* control(0x00, 5, 1); // SET_ADDRESS
  const descriptors = yield* control(0x80, 6, 0x200); // GET_DESCRIPTOR, of the configuration
  const bulk = { in: 0, out: 0 };
  for (let at = 0; at < descriptors.length; at += descriptors.readUInt8(at)) {
    const [, type, address = 0, attributes] = descriptors.subarray(at);
    if (type === 5 && attributes === 2) bulk[address & 0x80 ? "in" : "out"] = address & 0xf;
  }
  yield* control(0x00, 9, 1); // SET_CONFIGURATION
  return bulk;
}

/** @type {import("node:net").Socket[]} */
const clients = [];
let replugs = false;
let isIdle = false;

/** Carries one client's bytes. @param {import("node:net").Socket} client @param {Endpoints} bulk */
function* carry(client, bulk) {
  let input = Buffer.alloc(0);
  let transfer = Buffer.alloc(0);
  let ended = false;
  client.on("data", (bytes) => {
    input = Buffer.concat([input, Buffer.from(bytes)]);
  });
  client.on("close", () => {
    ended = true;
  });
  while (!(ended && input.length === 0) && !replugs) {
    const gave = input.length > 0 && give(bulk.out, input.subarray(0, PACKET));
    if (gave) input = input.subarray(PACKET);
    const packet = take(bulk.in);
    if (packet) transfer = Buffer.concat([transfer, packet]);
    // As on a real host, the program sees nothing until a short packet ends the transfer.
    if (packet && packet.length < PACKET) {
      if (client.writable) client.write(transfer);
      transfer = Buffer.alloc(0);
    }
    isIdle = !gave && !packet;
    yield;
  }
  client.destroy();
}

function* host() {
  let isEnabled = false;
  usb.onUSBEnabled = () => {
    isEnabled = true;
  };
  yield* until(() => isEnabled && core.waiting);
  let bulk = yield* enumerate();
  const server = createServer({ noDelay: true }, (client) => {
    clients.push(client.on("error", () => {}));
  });
  server.listen(0, "127.0.0.1", () => {
    console.log(`port ${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
  });
  for (;;) {
    const client = clients.shift();
    if (client) {
      yield* control(0x21, 0x22, 3); // SET_CONTROL_LINE_STATE
      yield* carry(client, bulk);
    }
    if (replugs) {
      replugs = false;
      bulk = yield* enumerate();
      console.log("replugged");
    } else if (client) {
      yield* control(0x21, 0x22, 0);
      console.log("closed");
    }
    isIdle = true;
    yield;
  }
}

process.on("SIGUSR2", () => {
  replugs = true;
});
rp2040.logger = new ConsoleLogger(LogLevel.Error, true);
rp2040.gpio[25].addListener((state, before) => {
  if (state === GPIOPinState.High) console.log("led on");
  else if (before === GPIOPinState.High) console.log("led off");
});
rp2040.adc.channelValues[4] = Math.round(
  ((0.706 - (Number(celsius) - 27) * 0.001721) / 3.3) * 4096,
);

// There is no boot ROM, so this starts where the second-stage loader would end.
const VECTORS = 0x10000100;
rp2040.flash.set(readFileSync(image));
core.VTOR = VECTORS;
core.SP = rp2040.readUint32(VECTORS);
core.PC = rp2040.readUint32(VECTORS + 4) & ~1;

for (const _ of host()) {
  // The emulator's SEV does nothing, and WFE and WFI may both end early.
  core.waiting = false;
  for (let count = 0; count < 20_000 && !core.waiting; count++) {
    clock.tick(core.executeInstruction() * 8);
  }
  if (core.waiting) clock.tick(1_000_000);
  await (isIdle && core.waiting ? setTimeout(2) : setImmediate());
  isIdle = false;
}
