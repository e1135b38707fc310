// The traces against distance, the figures under the cursor, and the g-g diagram.
const MARGIN = { l: 62, r: 10, t: 22, b: 40 }, PANEL_PX = 95, BETWEEN_PX = 12;
const FONT = { family: "system-ui, sans-serif", size: 12, color: "#1d2129" };
const PLOT_OPTIONS = { displayModeBar: false, responsive: true, showTips: false };

function drawTraces(laps, channels, rangeM) {
  const line = (y, color, shape = "linear") => ({ x: DISTANCE_M, y, mode: "lines", line: { color, width: 1.5, shape }, hoverinfo: "skip" });
  const panels = channels.map(({ name, label, unit }) => ({
    title: `${label}<br>${unit}`,
    height: name === "speed" ? 2 : name === "gear" ? 0.7 : 1,
    tick: name === "gear" ? 1 : undefined,
    lines: laps.map((lap, n) => line(lap.values[name], n ? ORANGE : BLUE, name === "gear" ? "hv" : "linear")).reverse(),
  }));
  if (laps[1]) {
    const behindS = laps[0].values.time.map((timeS, at) => timeS - laps[1].values.time[at]);
    panels.unshift({ title: "Time lost<br>s", height: 1.2, lines: [line(behindS, "black")] });
  }
  const allPx = panels.reduce((sum, panel) => sum + PANEL_PX * panel.height + BETWEEN_PX, BETWEEN_PX);
  const layout = {
    height: allPx + MARGIN.t + MARGIN.b, margin: { ...MARGIN, autoexpand: false }, font: FONT, showlegend: false, hovermode: false,
    xaxis: { range: [...rangeM], minallowed: 0, maxallowed: DATA.length_m, anchor: "free", position: 0, title: { text: "Distance, m", standoff: 4 }, zeroline: false },
    shapes: DATA.corners.map((each) => ({ x0: each.from_m, x1: each.to_m, y0: 0, y1: 1, yref: "paper", fillcolor: GREY, opacity: 0.13, line: { width: 0 }, layer: "below" })),
    annotations: DATA.corners.map((each) => ({ x: (each.from_m + each.to_m) / 2, y: 1, yref: "paper", yanchor: "bottom", text: each.name, showarrow: false })),
  };
  let topPx = allPx;
  const lines = panels.flatMap((panel, n) => {
    const bottomPx = topPx - PANEL_PX * panel.height, suffix = n ? n + 1 : "";
    // Each panel fits what is in view, so that zooming in shows small differences.
    const seen = panel.lines.flatMap(({ y }) => [...y.subarray(pointAt(rangeM[0]), pointAt(rangeM[1]) + 1)]);
    const least = Math.min(...seen), most = Math.max(...seen), spare = most - least > 0.01 ? 0.06 * (most - least) : 0.5;
    layout[`yaxis${suffix}`] = {
      domain: [bottomPx / allPx, topPx / allPx], range: [least - spare, most + spare], fixedrange: true,
      dtick: panel.tick, title: { text: panel.title, font: { size: 11 } }, zerolinecolor: "#c9cdd3",
    };
    topPx = bottomPx - BETWEEN_PX;
    return panel.lines.map((each) => ({ ...each, yaxis: `y${suffix}` }));
  });
  return Plotly.react("traces", lines, layout, { ...PLOT_OPTIONS, doubleClick: "autosize" });
}

const plotWidthPx = () => byId("plots").clientWidth - MARGIN.l - MARGIN.r;

function distanceUnder(event, [fromM, toM]) {
  const share = (event.clientX - byId("plots").getBoundingClientRect().left - MARGIN.l) / plotWidthPx();
  return fromM + Math.min(Math.max(share, 0), 1) * (toM - fromM);
}

function markTraces(laps, channels, [fromM, toM], at) {
  const share = (DISTANCE_M[at] - fromM) / (toM - fromM);
  byId("cursor").hidden = share < 0 || share > 1;
  byId("cursor").style.left = `${MARGIN.l + share * plotWidthPx()}px`;
  const row = (title, name, digits) => element("tr", "", element("td", "words", title),
    ...laps.map((lap, n) => element("td", n ? "reference" : "studied", lap.values[name][at].toFixed(digits))));
  byId("readout").replaceChildren(
    element("tr", "", element("th", "words", `At ${DISTANCE_M[at].toFixed(0)} m`)),
    row("Time, s", "time", 3),
    ...channels.map(({ name, label, unit }) => row(unit ? `${label}, ${unit}` : label, name, /^(g|m) ?/.test(unit) ? 2 : 0)),
  );
}

function drawFriction(laps) {
  const reachG = 1.1 * Math.max(1, ...laps.map(({ values }) =>
    values.side.map((side, at) => Math.hypot(side, values.along[at])).sort()[Math.floor(0.99 * COUNT)]));
  const rings = Array.from({ length: Math.min(Math.floor(2 * reachG), 12) }, (_, n) => 0.5 * (n + 1));
  const dots = laps.map(({ values }, n) => ({
    x: values.side, y: values.along, mode: "markers", marker: { color: n ? ORANGE : BLUE, size: 3, opacity: 0.45 },
  }));
  Plotly.react("friction", dots.reverse(), {
    height: 420, margin: { l: 50, r: 10, t: 10, b: 45 }, font: FONT, showlegend: false,
    xaxis: { range: [reachG, -reachG], constrain: "domain", title: { text: "← turning left    g    turning right →" } },
    yaxis: { range: [-reachG, reachG], scaleanchor: "x", title: { text: "← braking    g    driving →" } },
    shapes: rings.map((g) => ({ type: "circle", x0: -g, x1: g, y0: -g, y1: g, line: { color: GREY, width: 0.6 } })),
  }, { ...PLOT_OPTIONS, staticPlot: true });
}
