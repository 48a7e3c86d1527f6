// A bot in plain JSON, with no library: it hides until Stealth 4, creeps up on the nearest
// player or hostile mob that it can see, and strikes. docs/protocol.md describes the messages.
//
//   node examples/node/bot.mjs ws://127.0.0.1:8765 [name]     (Node 20 needs --experimental-websocket)

const [url = "ws://127.0.0.1:8765", name = "node"] = process.argv.slice(2);
if (!globalThis.WebSocket) {
  console.error("Use Node 22 or later, or Node 20 with --experimental-websocket.");
  process.exit(2);
}
const socket = new WebSocket(url);
const send = (message) => socket.send(JSON.stringify(message));

const me = {};
const entities = new Map();
let hud = {};
let lockstep = false;

function remember(tick) {
  if (tick.reset) entities.clear();
  Object.assign(me, tick.me);
  hud = tick.hud ?? hud;
  for (const id of tick.vanish ?? []) entities.delete(id);
  for (const entity of tick.appear ?? []) entities.set(entity.id, entity);
  const moves = tick.move ?? [];
  for (let i = 0; i < moves.length; i += 5) {
    const entity = entities.get(moves[i]);
    entity.x += moves[i + 1] / 64;
    entity.y += moves[i + 2] / 64;
    entity.z += moves[i + 3] / 64;
  }
  for (const change of tick.change ?? []) Object.assign(entities.get(change.id), change);
}

function decide() {
  const distance = (entity) => Math.hypot(entity.x - me.x, entity.z - me.z);
  const [prey] = [...entities.values()]
    .filter((entity) => entity.health > 0 && (entity.type === "player" || entity.attitude === "hostile"))
    .sort((a, b) => distance(a) - distance(b));
  const near = prey && distance(prey) < 2.8;
  if (!prey || (hud.tier < 4 && !near)) return { hold: ["sneak"] };
  const yaw = (Math.atan2(-(prey.x - me.x), prey.z - me.z) * 180) / Math.PI;
  return { hold: near ? ["sneak"] : ["sneak", "forward"], yaw, attack: near && me.charge >= 1 };
}

socket.onopen = () => send({ type: "hello", version: 1, name, password: process.env.BKSTEALTH_PASSWORD });
socket.onerror = () => {
  console.error(`Cannot talk to ${url}.`);
  process.exitCode = 1;
};
socket.onmessage = ({ data }) => {
  const message = JSON.parse(data);
  if (message.type === "welcome") {
    lockstep = message.lockstep;
    console.log(`Joined as ${message.name}.`);
  } else if (message.type === "error") {
    console.error(message.message);
    if (message.code !== "shutdown") process.exitCode = 1;
  } else if (message.type === "tick") {
    remember(message);
    for (const event of message.events ?? []) {
      if (event.type === "strike" && event.result === "hit") console.log(`Hit with a ${event.crit}x crit.`);
    }
    send({ type: "input", ...decide() });
    if (lockstep) send({ type: "ack", tick: message.tick });
  }
};
