// Shows the scenes that the server sends. Any of them may be missed.

const SAMPLE_RATE = 48000;
const CUSHION = 0.08; // Seconds by which sound and picture wait, to ride out a late message.
const LONGEST_DELAY = 0.3;
const STREAM_IS_FULL = 1013; // The code with which the server then closes the connection.
const SILENCE_MS = 5000; // After this, the connection is taken for dead.

const $ = (id) => document.getElementById(id);
const query = new URLSearchParams(location.search);
const forObs = query.get("layout") === "obs";
document.documentElement.classList.toggle("obs", forObs);
for (const part of ["game", "mind"]) {
  document.documentElement.classList.toggle(`only-${part}`, query.get("only") === part);
}

// OBS never asks again for a page that was down when it started, so this one is kept for it.
if (forObs) navigator.serviceWorker?.register("standby.js");

// Sound

const speaker = new AudioContext({ sampleRate: SAMPLE_RATE });
let muted = query.has("mute");
let soundEnds = 0;
const audible = () => !muted && speaker.state === "running";

function labelSound() {
  $("sound").hidden = false;
  $("sound").textContent = audible() ? "Turn sound off" : "Turn sound on";
}
speaker.onstatechange = labelSound;
$("sound").onclick = () => {
  muted = audible();
  speaker.resume();
  labelSound();
};
labelSound();

/** Queues 16-bit stereo, and returns the seconds until it is heard. */
function play(bytes) {
  if (!audible()) return 0;
  const now = speaker.currentTime;
  if (soundEnds < now) soundEnds = now + CUSHION;
  const delay = soundEnds - now;
  if (delay > LONGEST_DELAY) return delay;
  const samples = new Int16Array(bytes);
  const buffer = speaker.createBuffer(2, samples.length / 2, SAMPLE_RATE);
  for (const side of [0, 1]) {
    const channel = buffer.getChannelData(side);
    for (let i = 0; i < channel.length; i++) channel[i] = samples[2 * i + side] / 32768;
  }
  const source = new AudioBufferSourceNode(speaker, { buffer });
  source.connect(speaker.destination);
  source.start(soundEnds);
  soundEnds += buffer.duration;
  return delay + (speaker.outputLatency || 0);
}

// Picture

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showController({ buttons, values }) {
  $("legend").style.visibility = values ? "visible" : "hidden";
  $("controller").querySelectorAll("rect").forEach((button, bit) => {
    button.classList.toggle("held", Boolean((buttons >> bit) & 1));
    if (!values) return button.style.removeProperty("--value");
    const full = values[bit] > 0 ? [95, 220, 124] : [240, 86, 79];
    const share = Math.min(Math.abs(values[bit]), 1);
    const colour = [74, 68, 88].map((grey, i) => Math.round(grey + share * (full[i] - grey)));
    button.style.setProperty("--value", `rgb(${colour})`);
  });
}

function showInterest({ curve, threshold }) {
  const points = curve.map((value, x) => `${x},${1 - value}`).join(" ");
  $("curve").setAttribute("points", points);
  $("area").setAttribute("points", `0,1 ${points} ${curve.length - 1},1`);
  for (const id of ["threshold", "boredom"]) {
    $(id).style.visibility = threshold === null ? "hidden" : "visible";
  }
  for (const end of ["y1", "y2"]) $("threshold").setAttribute(end, 1 - threshold);
}

function showMoves({ moves }) {
  $("moves").replaceChildren(...moves.map(([name, value, share]) => {
    const row = element("li", {}, element("span", {}, name), element("span", {}, value));
    row.style.setProperty("--share", `${100 * share}%`);
    return row;
  }));
}

/** A brain's table of moves takes the place of the blocks. */
function showStore({ blocks: lit, moves }) {
  $("blocks").hidden = moves.length > 0;
  $("moves").hidden = moves.length === 0;
  const pen = $("blocks").getContext("2d");
  for (let index = 0; index < 100; index++) {
    pen.fillStyle = index === lit - 1 ? "#ff8fb1" : index < lit ? "#8fa8ff" : "#14111a";
    pen.fillRect(11 * (index % 10), 117 - 13 * Math.floor(index / 10), 9, 11);
  }
  $("scale").textContent = moves.length ? "moves she weighed" : "places to retry from";
}

/** The record takes the place of the interest. */
function showBoard({ board }) {
  $("board").hidden = !board;
  $("gauge").hidden = Boolean(board);
  if (!board) return;
  const [record, age, nextGame] = board;
  $("record").textContent = record;
  $("record").classList.toggle("long", record.length > 28);
  $("age").textContent = age;
  $("next").textContent = nextGame && `Next game: ${nextGame}`;
}

/** The map takes the place of the memory and the saves. */
function showMap({ map }) {
  $("chart").hidden = !map;
  $("pair").hidden = map;
}

/** The chat takes the place of the controller. */
function showChat({ chat }) {
  $("chat").hidden = !chat;
  $("hands").hidden = Boolean(chat);
  if (!chat) return;
  const [call, aside, how, feed, isCalling] = chat;
  for (const [id, text] of Object.entries({ call, aside, how })) $(id).textContent = text;
  $("chat").classList.toggle("calling", isCalling);
  $("feed").replaceChildren(...feed.map((said) => element("li", {}, said)));
}

const pictureOf = (number) => `discoveries/${number}.png?${connections}`;

function showDiscoveries({ discoveries }) {
  const figure = ([number, label]) => element(
    "figure", {},
    element("img", { src: pictureOf(number), alt: "" }),
    element("figcaption", {}, label),
  );
  $("discoveries").replaceChildren(...discoveries.map(figure));
}

function showTotals({ totals }) {
  const total = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  $("totals").replaceChildren(...Object.entries(totals).map(total));
}

function showWords(state) {
  for (const id of WORDS) $(id).textContent = state[id];
  $("banner").hidden = !state.banner;
  $("banner").dataset.arrows = state.arrows;
  $("mood").hidden = Boolean(state.banner);
  for (const [id, most] of [["title", 18], ["banner", 26], ["dialogue", 110]]) {
    $(id).classList.toggle("long", state[id].length > most);
  }
  const face = state.moment ? pictureOf(state.moment) : `faces/${state.mood}.png`;
  if ($("face").getAttribute("src") !== face) $("face").setAttribute("src", face);
  document.title = `Piglet plays ${state.title}`;
}

const WORDS = ["banner", "title", "credit", "subtitle", "mood", "line", "saved", "found", "dialogue"];
const CARDS = [
  [showWords, [...WORDS, "arrows", "moment"]],
  [showMap, ["map"]],
  [showChat, ["chat"]],
  [showBoard, ["board"]],
  [showController, ["buttons", "values"]],
  [showInterest, ["curve", "threshold"]],
  [showStore, ["blocks", "moves"]],
  [showMoves, ["moves"]],
  [showDiscoveries, ["discoveries"]],
  [showTotals, ["totals"]],
];
const drawn = new Map();
let drawing = false;

async function draw([json, screen, chart]) {
  if (drawing || document.hidden) return; // A slow device skips pictures.
  drawing = true;
  try {
    const state = JSON.parse(new TextDecoder().decode(json));
    for (const [id, png] of [["screen", screen], [state.map ? "map" : "memory", chart]]) {
      if (!png.byteLength) continue;
      const bitmap = await createImageBitmap(new Blob([png], { type: "image/png" }));
      $(id).getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
    }
    for (const [show, names] of CARDS) {
      const content = JSON.stringify(names.map((name) => state[name]));
      if (drawn.get(show) !== content) show(state);
      drawn.set(show, content);
    }
  } finally {
    drawing = false;
  }
}

// Connection

/** A message is four parts, each after its length: JSON, two PNGs and sound. */
function split(message) {
  const parts = [];
  for (let at = 0; at < message.byteLength; at += 4 + parts.at(-1).byteLength) {
    const length = new DataView(message).getUint32(at, true);
    parts.push(message.slice(at + 4, at + 4 + length));
  }
  return parts;
}

let connections = 0;

function showOffline(words) {
  $("offline").hidden = !words;
  $("offline").textContent = words;
  document.documentElement.classList.toggle("offline", Boolean(words));
}

function connect(waitMs) {
  const socket = new WebSocket(new URL("scenes", location.href).href.replace(/^http/, "ws"));
  let watchdog = setTimeout(retry, SILENCE_MS);
  function retry(event) {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    showOffline(event?.code === STREAM_IS_FULL
      ? "This stream has as many viewers as it can take. You will get in when one leaves."
      : "The stream is off the air. It will show here as soon as it is back.");
    setTimeout(connect, waitMs, Math.min(2 * waitMs, 4000));
  }
  socket.binaryType = "arraybuffer";
  socket.onclose = retry;
  socket.onopen = () => {
    connections += 1; // A new stream numbers its discoveries afresh.
    drawn.clear();
  };
  socket.onmessage = ({ data }) => {
    waitMs = 500;
    clearTimeout(watchdog);
    watchdog = setTimeout(retry, SILENCE_MS);
    showOffline("");
    const parts = split(data);
    setTimeout(draw, 1000 * play(parts[3]), parts);
  };
}
connect(500);
