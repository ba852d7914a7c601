// The source, with each line's figures in its margin, and each printed number under its timer.
"use strict";

const MOST_CLAIMS_AT_A_LINE = 4;

function sizeOf(bytes) {
  const unit = Math.min(Math.floor(Math.log10(bytes) / 3), 4);
  return `${Number((bytes / 1000 ** unit).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][unit]}`;
}

function marginOf(use, longest) {
  if (!use) return ["", "", "", ""].map((text) => tag("td", text));
  const timed = (text, ms, colour) => {
    const cell = tag("td", ms === 0 ? "" : text);
    const share = (100 * ms) / longest;
    cell.style.background = `linear-gradient(to left, color-mix(in srgb, var(${colour}) 28%, transparent) ${share}%, transparent ${share}%)`;
    return cell;
  };
  return [timed(gpuTime(use, use.gpu_ms), use.gpu_ms, "--kernel"), tag("td", use.launches || ""),
    tag("td", use.bytes_copied ? sizeOf(use.bytes_copied) : ""), timed(duration(use.blocked_ms), use.blocked_ms, "--overhead")];
}

const remarkRow = (...children) => styled("tr", "remark", element("td", { colSpan: 5 }), tag("td", ...children));

function waitRows(use) {
  return (use?.hidden_waits ?? []).map(({ cause, within, count, blocked_ms }) => remarkRow(
    styled("span", "warning", "hidden wait: "), tag("code", cause), within ? ` in ${within}` : "",
    `, ${count === 1 ? "once" : `${count} times`}, ${duration(blocked_ms)}`));
}

function claimRows(claims = []) {
  const rows = claims.slice(0, MOST_CLAIMS_AT_A_LINE).map((claim) => remarkRow(
    styled("strong", CLAIM_STYLES[claim.verdict], `${claim.verdict}: `), tag("code", claim.quote),
    claim.truth ? `; true: ${claim.truth}` : ""));
  return claims.length > rows.length ? [...rows, remarkRow(`and ${claims.length - rows.length} more`)] : rows;
}

/** One table for each file, and one for the places that have no source. */
function listings() {
  const keyOf = ({ file, line }) => `${line} ${file}`;
  const uses = new Map(data.lines.map((use) => [keyOf(use.location), use]));
  const claims = new Map();
  for (const claim of worstClaimsFirst().filter(({ timer }) => timer !== null)) {
    const key = keyOf(data.timers[claim.timer].location);
    (claims.get(key) ?? claims.set(key, []).get(key)).push(claim);
  }
  const longest = data.lines.reduce((most, use) => Math.max(most, use.gpu_ms, use.blocked_ms), 1e-9);
  const rowsOf = (use, number, text, own) => [
    tag("tr", marginOf(use, longest), styled("td", "faint", number), tag("td", tag("code", text))),
    ...waitRows(use), ...claimRows(own)];
  const listing = (title, rows) => styled("table", "source",
    tag("tr", ["GPU time", "Launches", "Copied", "Blocked", "", title].map((heading) => tag("th", heading))), rows);

  const tables = Object.entries(data.listings).map(([file, lines]) => listing(file,
    Object.entries(lines).flatMap(([line, text], i) => [
      ...(i > 0 && !(line - 1 in lines) ? [remarkRow("⋮")] : []),
      ...rowsOf(uses.get(keyOf({ file, line })), line, text, claims.get(keyOf({ file, line })))])));
  const others = data.lines.filter(({ location }) => data.listings[location.file]?.[location.line] === undefined);
  return others.length ? [...tables, listing("Without source", others.flatMap((use) => rowsOf(use, "", use.location.label)))] : tables;
}
