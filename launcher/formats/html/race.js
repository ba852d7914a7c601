// Builds the page of a race: each number's change in time, with its interval.
"use strict";

const VERDICT_STYLES = { faster: "ok", slower: "error" };
const change = (ratio) => `${ratio < 1 ? "" : "+"}${(100 * (ratio - 1)).toFixed(1)}%`;
const digits = (value) => String(Number(value.toPrecision(4)));
const verdictOf = (verdict, text) => styled("strong", VERDICT_STYLES[verdict] ?? "", text ?? verdict.replace("-", " "));

/** All are on one logarithmic scale, with no change in the middle. */
const reach = 1.1 * Math.max(0.02, ...data.claims.flatMap(({ interval, ratio }) => interval ?? ratio ?? [])
  .map((ratio) => Math.abs(Math.log(ratio))));

function intervalBar({ ratio, interval, verdict }) {
  if (ratio === null) return "";
  const at = (value) => 50 + (50 * Math.log(value)) / reach;
  const [low, high] = interval ?? [ratio, ratio];
  const background = `var(--${VERDICT_STYLES[verdict] ?? "call"})`;
  return styled("div", "interval",
    painted("i", { left: "50%", width: "1px", height: "100%", background: "var(--faint)" }),
    painted("i", { left: `${at(low)}%`, width: `${at(high) - at(low)}%`, height: "4px", background }),
    painted("i", { left: `calc(${at(ratio)}% - 1px)`, width: "3px", height: "14px", background }));
}

function commandSection(name, command) {
  const own = (rows) => rows.filter((row) => row.command === command);
  const [first] = data.names;
  return [tag("h2", `${name} against ${first}`),
    table(["Printed", "Unit", first, name, "Time", "95% interval", "faster ← | → slower", "Verdict"], own(data.claims).map((row) => [
      tag("code", row.label), row.unit, digits(row.old), digits(row.new), row.ratio === null ? "" : change(row.ratio),
      row.interval ? row.interval.map(change).join(" to ") : "", intervalBar(row), verdictOf(row.verdict, row.not_compared_because)])),
    ...section("Kernels, from one traced run", own(data.kernels), () =>
      table(["Kernel", first, name, "Verdict"], own(data.kernels).map(({ name: kernel, gpu_busy }) => [
        kernel, duration(gpu_busy.old_ms), duration(gpu_busy.new_ms), verdictOf(gpu_busy.verdict)])))];
}

document.querySelector("main").append(
  tag("h1", `gputrace: a race of ${data.rounds} ${data.rounds === 1 ? "round" : "rounds"}`),
  data.complete ? "" : styled("p", "warning", "A traced run has a gap. The terminal's report names it."),
  ...data.names.flatMap((name, command) => (command ? commandSection(name, command) : [])),
);
