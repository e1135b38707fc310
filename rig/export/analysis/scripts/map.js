// The track from above, with north up. It shows the stretch that the traces show.
const MOST_PIECES = 400, SMOOTHED_M = 30;

function shape(tag, attributes, text = "") {
  const made = document.createElementNS(byId("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

const pathOf = (points) => `M${points.map(([x, y]) => `${x},${-y}`).join("L")}`;
const placesOf = (lap, first, last) =>
  Array.from(lap.values.x.subarray(first, last + 1), (x, n) => [x, lap.values.y[first + n]]);

// Returns each point's colour: by the time lost there, or with one lap, by its speed.
function colouring([studied, reference]) {
  if (!reference) {
    const speeds = studied.values.speed, least = Math.min(...speeds), span = Math.max(...speeds) - least || 1;
    return (at) => `hsl(${270 - (220 * (speeds[at] - least)) / span} 65% 42%)`;
  }
  const reach = Math.ceil(SMOOTHED_M / STEP_M / 2);
  const behindS = (at) => studied.values.time[pointAt(at * STEP_M)] - reference.values.time[pointAt(at * STEP_M)];
  const rates = DISTANCE_M.map((_, at) => behindS(at + reach) - behindS(at - reach));
  const most = Math.max(rates.map(Math.abs).sort()[Math.floor(0.95 * COUNT)], 0.003);
  return (at) => {
    const share = Math.min(Math.abs(rates[at]) / most, 1);
    return `hsl(${rates[at] > 0 ? 4 : 145} ${75 * share}% ${62 - 24 * share}%)`;
  };
}

function drawMap(laps, [fromM, toM]) {
  const first = pointAt(fromM), last = Math.max(pointAt(toM), first + 1), map = byId("map");
  const places = placesOf(laps[0], first, last), xs = places.map((p) => p[0]), ys = places.map((p) => -p[1]);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [wideM, highM] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const marginM = 10 + 0.07 * Math.max(wideM, highM), box = map.getBoundingClientRect();
  const pixelM = Math.max((wideM + 2 * marginM) / box.width, (highM + 2 * marginM) / box.height);
  map.setAttribute("viewBox", [left - marginM, top - marginM, wideM + 2 * marginM, highM + 2 * marginM].join(" "));

  const [leftEdge, rightEdge] = DATA.edges, isClose = pixelM < 1.2, colour = colouring(laps);
  const road = DATA.closed ? `${pathOf(leftEdge)}Z${pathOf(rightEdge)}Z` : `${pathOf([...leftEdge, ...rightEdge.toReversed()])}Z`;
  const parts = [shape("path", { d: road, fill: "#dfe2e7", stroke: "#c9cdd3", "fill-rule": "evenodd" })];
  if (isClose) {
    for (const [n, lap] of [...laps.entries()].reverse()) {
      parts.push(shape("path", { d: pathOf(placesOf(lap, first, last)), fill: "none", stroke: n ? ORANGE : BLUE, "stroke-width": 2 }));
    }
  }
  const stride = Math.ceil((last - first) / MOST_PIECES);
  for (let at = first; at < last && !isClose; at += stride) {
    const d = pathOf(placesOf(laps[0], at, Math.min(at + stride, last)));
    parts.push(shape("path", { d, fill: "none", stroke: colour(at), "stroke-width": 5, "stroke-linecap": "round" }));
  }
  const labels = DATA.corners.map((each) => [each.name, (each.from_m + each.to_m) / 2, each.side === "left" ? -1 : 1]);
  for (const [name, distanceM, side] of [["Start", 0, -1], ...labels]) {
    const at = Math.min(pointAt(distanceM), COUNT - 2), [[x, y], [nextX, nextY]] = placesOf(laps[0], at, at + 1);
    const away = (side * (15 * pixelM + 4)) / (Math.hypot(nextX - x, nextY - y) || 1);
    const place = { x: x - away * (nextY - y), y: -y - away * (nextX - x) };
    parts.push(shape("text", { ...place, "font-size": 12 * pixelM, "text-anchor": "middle", "dominant-baseline": "middle" }, name));
  }
  const dots = laps.map((_, n) => shape("circle", { id: `dot-${n}`, r: 5 * pixelM, fill: n ? ORANGE : BLUE, stroke: "white" }));
  map.replaceChildren(...parts, ...dots.reverse());
  byId("legend").textContent = isClose ? "The line that each lap took."
    : laps[1] ? "Red is where the blue lap loses time, and green where it gains." : "Purple is slow, and yellow is fast.";
}

function markMap(laps, at) {
  laps.forEach((lap, n) => {
    byId(`dot-${n}`).setAttribute("cx", lap.values.x[at]);
    byId(`dot-${n}`).setAttribute("cy", -lap.values.y[at]);
  });
}

function pointUnder(lap, event, [fromM, toM]) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("map").getScreenCTM().inverse());
  const apartM = (at) => Math.hypot(lap.values.x[at] - x, lap.values.y[at] + y);
  let nearest = pointAt(fromM);
  for (let at = nearest; at <= pointAt(toM); at++) nearest = apartM(at) < apartM(nearest) ? at : nearest;
  return nearest;
}
