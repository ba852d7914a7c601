// Builds the page from the JSON report.
"use strict";

unpack(data.rows, document.getElementById("slices").textContent);

const OPEN_PICTURES = 8;
const PART_COLOURS = ["#c2185b", "#2f6fd0", "#14857b", "#8fb3e8", "#5d4037", "#d84315", "#ef8f00",
  "#b26a00", "#c9b000", "#7a52c7", "#59636e", "#6fc2b8", "#8c959f", "#c5cbd2"];

function splitBar(split) {
  if (!split) return null;
  const total = Object.values(split).reduce((sum, ms) => sum + ms);
  const parts = Object.entries(split)
    .map(([key, ms], i) => ({ words: data.parts[key], ms, share: ms / total, background: PART_COLOURS[i] }))
    .filter(({ share }) => share >= 0.005)
    .sort((a, b) => b.ms - a.ms);
  return tag("div",
    styled("div", "bar", parts.map(({ share, background }) => painted("div", { flex: share, background }))),
    styled("div", "legend", parts.map(({ words, ms, share, background }) =>
      tag("span", painted("i", { background }), `${words} ${duration(ms)} (${Math.round(100 * share)}%)`))));
}

/** Each run's two times, in the order of the runs. */
function plot(points) {
  if (points.length < 2) return null;
  const shape = (name, attributes, ...children) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  };
  const top = Math.max(...points.flat(), 1e-9);
  const series = [["measured", "var(--overhead)", 3], ["GPU busy", "var(--kernel)", 1.7]];
  const dots = series.flatMap(([, fill, r], which) => points.flatMap((point, i) => point[which] === null ? [] :
    shape("circle", { cx: `${16 + (82 * i) / (points.length - 1)}%`, cy: 82 - (72 * point[which]) / top, r, fill })));
  const label = (text, y) => shape("text", { x: 4, y, fill: "var(--faint)" }, text);
  return tag("div", shape("svg", {}, label(duration(top), 13), label("0", 85), ...dots),
    styled("div", "legend", series.map(([words, background]) => tag("span", painted("i", { background }), words))));
}

const gpuTime = ({ gpu_estimated }, ms) => (gpu_estimated ? "~" : "") + duration(ms);

function spreadOf(distribution) {
  if (!distribution) return null;
  const { first_ms, later } = distribution;
  if (!later) return duration(first_ms);
  return `first ${duration(first_ms)}; later ${duration(later.min_ms)} to ${duration(later.max_ms)}, ` +
    `median ${duration(later.median_ms)}`;
}

function ranksOf({ ranks }) {
  return ranks.map(({ rank, gpu_busy_ms }) => (gpu_busy_ms ? `${rank} (GPU ${duration(gpu_busy_ms)})` : rank)).join(", ");
}

/** Pictures past the first few are drawn when they are asked for. */
function picture(focus, severity, isOpen) {
  if (!focus || !data.rows.length) return null;
  const make = () => new Timeline(data, focus, severity).node;
  return isOpen ? make() : element("button", { onclick: ({ target }) => target.replaceWith(make()) }, "Show a run");
}

function findingCard(finding, position) {
  const { excerpt, location, severity } = finding;
  const numbered = (text, i) => tag("div", `${String(location.line - excerpt.length + 1 + i).padStart(4)}  ${text}`);
  return styled("article", "finding",
    tag("h3", styled("span", severity, `${severity}: `), `${location.label}: ${finding.title} `, styled("span", "faint", `[${finding.rule}]`)),
    excerpt.length ? tag("pre", excerpt.map(numbered)) : null,
    tag("p", finding.message),
    picture(finding.focus, severity, position < OPEN_PICTURES),
    facts([
      ["seen", finding.timerRuns > 1 ? `in ${finding.count} of ${finding.timerRuns} runs` : finding.count > 1 && `${finding.count} times`],
      ["ranks", ranksOf(finding)],
      ["printed", finding.printed && tag("code", finding.printed)],
      ["true", finding.corrected && tag("strong", finding.corrected)],
      ["measured", finding.reported_ms !== null && duration(finding.reported_ms)],
      ["GPU ran", finding.gpu_busy_ms && gpuTime(finding, finding.gpu_busy_ms)],
      ["longest", finding.mainWork.slice(0, 200)],
      ["fix", tag("strong", finding.fix)],
    ]),
    splitBar(finding.split));
}

const CLAIM_STYLES = { refuted: "error", doubtful: "warning", unchecked: "note", confirmed: "ok" };
const OPEN_CLAIMS = 30;

function worstClaimsFirst() {
  const order = Object.keys(CLAIM_STYLES);
  return [...data.claims].sort((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
}

/** A bar for each value, all on one scale. */
function bars(rows) {
  const most = Math.max(...rows.map(({ value }) => value));
  return styled("div", "bars", rows.flatMap(({ words, value, text, colour }) => [
    tag("span", words), tag("div", painted("div", { width: `${(100 * value) / most}%`, background: `var(--${colour})` })),
    tag("span", text)]));
}

/** What a number is made of: its times beside the GPU's, its runs, and the card's peak. */
function claimCard(claim) {
  const { terms, peak, unit } = claim;
  const sideOf = (i) => (terms.length < 2 ? "" : `${claim.kind === "ratio" ? "side" : "part"} ${i + 1}, `);
  const times = terms.flatMap(({ measured, gpu }, i) => [
    { words: `${sideOf(i)}measured`, value: measured, text: duration(measured), colour: "overhead" },
    gpu === null ? [] : { words: `${sideOf(i)}GPU busy`, value: gpu, text: duration(gpu), colour: "kernel" }].flat());
  return styled("article", "claim",
    tag("h3", tag("code", claim.quote)),
    facts([
      ["formula", claim.formula],
      ["by the GPU's times", claim.gpu_ratio && claim.gpu_ratio.toPrecision(3)],
      ["the sides differ in", claim.differences?.join(", ")],
    ]),
    times.length ? bars(times) : null,
    peak && bars([
      { words: "printed", value: claim.value, text: `${claim.text} ${unit}, ${Math.round(100 * claim.share_of_peak)}% of the peak`, colour: CLAIM_STYLES[claim.verdict] },
      { words: `peak (${peak.of})`, value: peak.value, text: `${Number(peak.value.toPrecision(4))} ${unit}`, colour: "wait" }]),
    terms.flatMap(({ formula, focus }, i) => [
      focus && styled("p", "faint", `${sideOf(i)}${formula}: between the dashed lines`), picture(focus, "note", true)]));
}

/** Those past the first few are shown when they are asked for. */
function claimsTable() {
  const claims = worstClaimsFirst();
  const reruns = Object.entries({ untraced: "Untraced, estimated", alone: "Alone", rerun: "With waits", cold_cache: "Cold cache" })
    .filter(([key]) => claims.some((claim) => claim[key] !== null));
  const headings = ["Printed", ...reruns.map(([, heading]) => heading), "Verdict", "True", "GPU time", "From", "Why", ""];
  const card = tag("div");
  const explain = (claim) => {
    card.replaceChildren(claimCard(claim));
    card.scrollIntoView({ block: "nearest" });
  };
  const make = (count) => Object.assign(table(headings, claims.slice(0, count).map((claim) => [
    element("code", { title: claim.line }, claim.quote),
    ...reruns.map(([key]) => (claim[key] === null ? "" : String(Number(claim[key].toPrecision(3))))),
    styled("strong", CLAIM_STYLES[claim.verdict], claim.verdictText), claim.truth, claim.gpu_ms === null ? "" : duration(claim.gpu_ms),
    claim.basis ? `${claim.formula} (${claim.basis})` : "",
    [claim.rule ?? claim.reason, claim.remark].filter(Boolean).join("; "),
    claim.terms.length ? element("button", { onclick: () => explain(claim) }, "Explain") : ""])), { className: "claims" });
  const short = make(OPEN_CLAIMS);
  const showAll = ({ target }) => { short.replaceWith(make(claims.length)); target.remove(); };
  const unlisted = Object.values(data.claim_counts).reduce((sum, count) => sum + count) - claims.length;
  const hasRate = claims.some(({ count, verdict }) => count && !count.checked && verdict === "confirmed");
  return [short, card,
    claims.length > OPEN_CLAIMS ? tag("p", element("button", { onclick: showAll }, `Show all ${claims.length}`)) : "",
    unlisted ? styled("p", "faint", `${unlisted} more are counted, but not listed.`) : "",
    hasRate ? styled("p", "faint", "In some numbers, only the time is checked. The count of work is the program's own.") : ""];
}
const verdictOf = ({ verdict, severity }) => styled("strong", verdict === "ok" ? "ok" : severity, verdict);

function timerCard(timer) {
  return styled("article", "timer",
    tag("h3", `${timer.title} `, verdictOf(timer)),
    styled("div", "columns",
      tag("div", facts([
        ["printed", timer.printed && tag("code", timer.printed)],
        ["measured", spreadOf(timer.distribution.reported) ?? "no value"],
        [timer.gpu_estimated ? "GPU busy, estimated" : "GPU busy", spreadOf(timer.distribution.gpu_busy) ?? "unknown"],
        ["ranks", ranksOf(timer)],
      ]), splitBar(timer.split)),
      plot(timer.plot)),
    tag("p", picture(timer.focus, timer.severity, false)));
}

const work = [...data.kernels, ...data.copies];
document.querySelector("main").append(
  styled("h1", ["", "ok", "warning", "error"][data.mood], `gputrace: ${data.verdict}`),
  ...data.gaps.map((gap) => styled("article", "gap",
    tag("h3", styled("span", "warning", "gap: "), gap.kind), tag("p", gap.message), facts([["remedy", gap.remedy]]))),
  ...section("Printed numbers", data.claims, claimsTable),
  ...section("Findings", data.findings, () => data.findings.map(findingCard)),
  ...section("Source", data.lines ?? [], listings),
  ...section("Timers", data.timers, () => [
    table(["Timer", "Kind", "Runs", "Measured", "GPU busy", "Verdict"], data.timers.map((timer) => [
      timer.title, timer.kind, timer.count, timer.reported_ms === null ? "no value" : duration(timer.reported_ms),
      gpuTime(timer, timer.gpu_busy_ms), verdictOf(timer)])),
    ...data.timers.map(timerCard)]),
  ...section("The whole run", data.rows, () => [
    new Timeline(data).node, data.leftOut ? styled("p", "faint", `${data.leftOut} slices overlap too deeply to be drawn.`) : ""]),
  ...section("Kernels and copies", work, () => table(["Name", "Calls", "Total", "Median", "Min", "Max"],
    work.map((one) => [one.name, one.count, gpuTime(one, one.total_ms), ...[one.median_ms, one.min_ms, one.max_ms].map(duration)]))),
  ...section("NVTX ranges", data.ranges, () => table(["Name", "Calls", "Host total", "GPU total", "GPU median"],
    data.ranges.map((one) => [one.name, one.count, duration(one.host_total_ms), gpuTime(one, one.gpu_total_ms), gpuTime(one, one.gpu_median_ms)]))),
  work.some((one) => one.gpu_estimated)
    ? styled("p", "faint", "~ marks an estimate: only part of a long loop was timed on the GPU. --every-kernel times all of it.") : "",
);
