// What a coach would say of two laps. Smaller differences than these are not worth attention.
const NOTABLE = { seconds: 0.02, metres: 4, kmh: 1.5, coastingS: 0.2, lineM: 1 };
const CORNER_COLUMNS = {
  entry_kmh: "Arrives, km/h", brake_m: "Brakes at, m", least_kmh: "Slowest, km/h", gear: "Gear",
  full_throttle_m: "Full throttle at, m", exit_kmh: "Leaves, km/h",
};

function speedDiffers(did, changeKmh, where = "") {
  const size = Math.abs(changeKmh);
  return size < NOTABLE.kmh ? "" : `${did} ${size.toFixed(0)} km/h ${changeKmh > 0 ? "faster" : "slower"}${where}`;
}

function placeDiffers(did, mineM, theirsM, didNot) {
  if (mineM === null) return theirsM === null ? "" : didNot;
  if (theirsM === null) return `${did} where the reference did not`;
  const size = Math.abs(mineM - theirsM);
  return size < NOTABLE.metres ? "" : `${did} ${size.toFixed(0)} m ${mineM > theirsM ? "later" : "earlier"}`;
}

// In the order in which it happened.
function reasons(mine, theirs) {
  const widerM = theirs.inside_m - mine.inside_m, coastedS = mine.coasting_s - theirs.coasting_s;
  return [
    speedDiffers("arrived", mine.entry_kmh - theirs.entry_kmh),
    placeDiffers("braked", mine.brake_m, theirs.brake_m, "did not brake"),
    speedDiffers("was", mine.least_kmh - theirs.least_kmh, " at the apex"),
    widerM > NOTABLE.lineM && `stayed ${widerM.toFixed(1)} m further from the inside`,
    mine.gear !== theirs.gear && `used gear ${mine.gear}, not ${theirs.gear}`,
    coastedS > NOTABLE.coastingS && `coasted ${coastedS.toFixed(1)} s longer`,
    placeDiffers("reached full throttle", mine.full_throttle_m, theirs.full_throttle_m, "never reached full throttle"),
    speedDiffers("left", mine.exit_kmh - theirs.exit_kmh),
  ].filter(Boolean);
}

function cornerButton(number, laps, zoom) {
  const corner = DATA.corners[number], button = element("button", "", `${corner.name} ${corner.side}`);
  const fromM = Math.min(corner.from_m, ...laps.map((lap) => lap.passes[number].brake_m ?? Infinity));
  button.onclick = () => {
    zoom([Math.max(fromM - 40, 0), Math.min(corner.to_m + 100, DATA.length_m)]);
    byId("plots").scrollIntoView({ block: "center" });
  };
  return button;
}

function showLosses([studied, reference], zoom) {
  byId("where").hidden = !reference || !DATA.corners.length;
  if (byId("where").hidden) return;
  const losses = DATA.corners
    .map((_, n) => ({ n, lostS: studied.passes[n].time_s - reference.passes[n].time_s }))
    .sort((a, b) => b.lostS - a.lostS);
  const items = losses.filter((each) => each.lostS >= NOTABLE.seconds).map(({ n, lostS }) => {
    const found = reasons(studied.passes[n], reference.passes[n]);
    if (n === 0 && studied.values.speed[0] < 0.8 * reference.values.speed[0]) {
      found.unshift("crossed the line much slower, as from a standing start");
    }
    const why = found.length ? `It ${found.join("; ")}.` : "No one cause stands out.";
    return element("li", "", cornerButton(n, [studied, reference], zoom), ": ", signed(lostS), ` s. ${why}`);
  });
  const gains = losses.filter((each) => each.lostS <= -NOTABLE.seconds).reverse();
  const gained = gains.map(({ n, lostS }) => `${DATA.corners[n].name} (${(-lostS).toFixed(2)} s)`);
  byId("losses").replaceChildren(
    ...(items.length ? items : [element("p", "", "No corner costs this lap any time worth naming.")]),
    element("p", "quiet", gained.length ? `It gained at ${gained.join(", ")}.` : ""),
  );
}

function showCorners(laps, zoom) {
  const [studied, reference] = laps, whole = (value) => (value === null ? "–" : value.toFixed(0));
  const titles = [reference ? "Lost, s" : "Time, s", ...Object.values(CORNER_COLUMNS)];
  const rows = DATA.corners.map((_, n) => {
    const mine = studied.passes[n], theirs = reference?.passes[n];
    const cells = Object.keys(CORNER_COLUMNS).map((key) =>
      element("td", "", whole(mine[key]), theirs ? element("span", "reference", ` ${whole(theirs[key])}`) : ""));
    const time = theirs ? signed(mine.time_s - theirs.time_s) : mine.time_s.toFixed(3);
    return element("tr", "", element("td", "words", cornerButton(n, laps, zoom)), element("td", "", time), ...cells);
  });
  byId("cornering").hidden = !rows.length;
  byId("corners").replaceChildren(
    element("tr", "", element("th", "words", "Corner"), ...titles.map((title) => element("th", "", title))), ...rows);
}

function showConditions(laps) {
  const tables = laps.map((lap) => new Map(lap.conditions)), differences = [];
  const rows = [...new Set(tables.flatMap((table) => [...table.keys()]))].map((title) => {
    const values = tables.map((table) => table.get(title) ?? (title.startsWith("Tune") ? "stock" : "not logged"));
    // Fuel and wear differ a little between any two laps.
    const isSlight = ["Fuel", "Tyre wear"].includes(title) && Math.abs(parseFloat(values[0]) - parseFloat(values.at(-1))) < 8;
    const differs = new Set(values).size > 1 && !isSlight;
    if (differs && title !== "Car's file" && title !== "Tune") differences.push(`${title} ${values.join(" against ")}`);
    if (differs && title === "Car's file" && !differences.length) differences.push("The car's file was edited");
    return element("tr", differs ? "differs" : "", ...[title, ...values].map((text) => element("td", "words", text)));
  });
  const heads = laps.map((lap, n) => element("th", n ? "words reference" : "words studied", lap.name));
  byId("conditions").replaceChildren(element("tr", "", element("th", ""), ...heads), ...rows);
  byId("differences").hidden = !differences.length;
  byId("differences").textContent = `The conditions differ. ${differences.join("; ")}.`;
}
