// What the reader has chosen, and what each choice redraws.
const view = { laps: [], channels: [], rangeM: [0, DATA.length_m], at: 0 };

function moveCursor(at) {
  view.at = at;
  markTraces(view.laps, view.channels, view.rangeM, at);
  markMap(view.laps, at);
}

function zoom(rangeM) {
  view.rangeM = rangeM;
  drawMap(view.laps, rangeM);
  moveCursor(Math.min(Math.max(view.at, pointAt(rangeM[0])), pointAt(rangeM[1])));
  return drawTraces(view.laps, view.channels, rangeM);
}

function choose() {
  const laps = ["studied", "reference"].map((id) => DATA.laps[byId(id).value]).filter(Boolean).map(unpacked);
  view.laps = laps;
  view.channels = DATA.channels.filter(({ name }) => byId(`show-${name}`).checked);
  byId("gap").replaceChildren(...(laps[1] ? [signed(laps[0].values.time.at(-1) - laps[1].values.time.at(-1)), " s"] : []));
  showLosses(laps, zoom);
  showCorners(laps, zoom);
  showConditions(laps);
  drawFriction(laps);
  return zoom(view.rangeM);
}

function offerLaps(id, chosen) {
  const groups = new Map(DATA.laps.map((lap) => [lap.whose, element("optgroup", "")]));
  for (const [n, lap] of [...DATA.laps.entries()].sort((a, b) => a[1].number - b[1].number)) {
    groups.get(lap.whose).label = lap.whose;
    groups.get(lap.whose).append(new Option(`${lap.name}: ${lap.clock}`, n));
  }
  byId(id).append(...groups.values());
  byId(id).value = chosen;
  byId(id).onchange = choose;
}

byId("reference").append(new Option("no other lap", -1));
offerLaps("studied", 0);
offerLaps("reference", DATA.has_reference ? 1 : -1);
for (const { name, label, at_first: checked } of DATA.channels) {
  const box = Object.assign(element("input", ""), { type: "checkbox", id: `show-${name}`, checked, onchange: choose });
  byId("channels").append(element("label", "", box, ` ${label}`));
}
byId("whole").onclick = () => zoom([0, DATA.length_m]);
byId("plots").onpointermove = (event) => moveCursor(pointAt(distanceUnder(event, view.rangeM)));
byId("map").onpointermove = (event) => moveCursor(pointUnder(view.laps[0], event, view.rangeM));
choose().then((plot) => {
  plot.on("plotly_relayout", (change) => {
    if (change["xaxis.autorange"]) zoom([0, DATA.length_m]);
    else if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) zoom([...plot.layout.xaxis.range]);
  });
  document.body.dataset.readyMs = performance.now();
});
