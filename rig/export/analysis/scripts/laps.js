// The page's data, and the few helpers that every part of it uses.
"use strict";
const DATA = JSON.parse(document.getElementById("data").textContent);
const BLUE = "#1f5fa8", ORANGE = "#c96a10", GREY = "#8a8f98";
const byId = (id) => document.getElementById(id);

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
}

// A lap is unpacked when it is first chosen. Every lap has a value at the same distances.
function unpacked(lap) {
  if (!lap.values) {
    lap.values = { time: new Float32Array(bytesOf(lap.time)) };
    for (const [name, { least, step, steps }] of Object.entries(lap.channels)) {
      lap.values[name] = Float64Array.from(new Uint16Array(bytesOf(steps)), (n) => least + step * n);
    }
  }
  return lap;
}

const COUNT = unpacked(DATA.laps[0]).values.time.length;
const STEP_M = DATA.length_m / (COUNT - 1);
const DISTANCE_M = Float64Array.from({ length: COUNT }, (_, at) => at * STEP_M);
const pointAt = (distanceM) => Math.min(Math.max(Math.round(distanceM / STEP_M), 0), COUNT - 1);

// Strings become text nodes, so that a name from a log can never be markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function signed(seconds) {
  const kind = seconds >= 0.0005 ? "lost" : seconds <= -0.0005 ? "won" : "quiet";
  return element("span", kind, (kind === "won" ? "−" : "+") + Math.abs(seconds).toFixed(3));
}
