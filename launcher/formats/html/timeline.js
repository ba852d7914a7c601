// A zoomable picture of rows of slices. Times are nanoseconds from the start of the run.
"use strict";

const ROW = { timers: 0, ranges: 1, host: 2, queue: 3 };
const SLICE_COLOURS = ["call", "wait", "overhead", "range", "kernel", "copy"];
const SLICE_KINDS = 8;

/** Gives each row its slices, as html.cpp has packed them. */
function unpack(rows, base64) {
  const bytes = atob(base64);
  let at = 0;
  const next = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes.charCodeAt(at++);
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  };
  for (const row of rows) {
    const [begins, ends] = [new Float64Array(row.count), new Float64Array(row.count)];
    const [codes, works] = [new Uint32Array(row.count), new Uint32Array(row.count)];
    for (let i = 0, time = 0, work = 0; i < row.count; ++i) {
      begins[i] = time += next();
      ends[i] = time += next();
      codes[i] = next();
      const change = next();
      works[i] = work += change % 2 ? -(change + 1) / 2 : change / 2;
    }
    Object.assign(row, { begins, ends, codes, works });
  }
}

/** The first slice, from position `low` on, that ends at or after `time`. */
function firstEndingAfter(row, time, low = 0) {
  for (let high = row.count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (row.ends[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Timeline {
  static margin = 130;
  static axis = 22;
  static rowHeight = 26;
  static shortest = 100;

  /** `focus` is the run of a timer to show. Without one it shows everything. */
  constructor(data, focus, severity) {
    Object.assign(this, { data, focus, severity });
    this.end = data.rows.reduce((end, row) => Math.max(end, row.ends[row.count - 1]), 1);
    const [start, stop] = focus ? [focus.start, focus.end] : [0, this.end];
    const padding = Math.max(stop - start, Timeline.shortest) * 0.05;
    this.home = [start - padding, stop + padding];
    const isInView = (row) => row.begins[firstEndingAfter(row, this.home[0])] <= this.home[1];
    this.rows = data.rows.filter((row) => !focus || (row.process === focus.process && isInView(row)));

    this.canvas = element("canvas", { role: "img", ariaLabel: "Timeline of the host and the GPU" });
    this.canvas.style.height = `${Timeline.axis + Math.min(this.rows.length, 600) * Timeline.rowHeight + 4}px`;
    this.readout = element("span", {}, "Drag to move. Ctrl and the wheel, or a double click, zooms.");
    const button = (text, action) => element("button", { onclick: action }, text);
    this.node = element("div", { className: "timeline" },
      element("div", { className: "lanes" }, this.canvas),
      element("div", { className: "readout" },
        button("Zoom in", () => this.zoom(0.5)), button("Zoom out", () => this.zoom(2)),
        button("Reset", () => this.show(...this.home)), this.readout));
    [this.from, this.to] = this.home;
    this.listen();
  }

  listen() {
    const { canvas } = this;
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-1, Math.min(1, event.deltaY / 200))), this.timeAt(event.offsetX));
    }, { passive: false });
    canvas.ondblclick = (event) => this.zoom(0.25, this.timeAt(event.offsetX));
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.grabbed = this.timeAt(event.offsetX);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return this.describe(event.offsetX, event.offsetY);
      const shift = this.grabbed - this.timeAt(event.offsetX);
      this.show(this.from + shift, this.to + shift);
    };
  }

  get pixel() { return (this.to - this.from) / (this.canvas.clientWidth - Timeline.margin); }
  timeAt(x) { return this.from + (x - Timeline.margin) * this.pixel; }

  zoom(factor, centre = (this.from + this.to) / 2) {
    const span = this.to - this.from;
    const bounded = Math.max(Timeline.shortest / span, Math.min(factor, (2 * this.end + 1e3) / span));
    this.show(centre - (centre - this.from) * bounded, centre + (this.to - centre) * bounded);
  }

  show(from, to) {
    Object.assign(this, { from, to });
    this.draw();
  }

  nameOf(row, i) {
    const name = Math.floor(row.codes[i] / SLICE_KINDS);
    return row.kind === ROW.timers ? `timer ${this.data.timers[name].label}` : this.data.names[name];
  }

  describe(x, y) {
    const row = this.rows[Math.floor((y - Timeline.axis) / Timeline.rowHeight)];
    if (!row) return;
    const i = firstEndingAfter(row, this.timeAt(x - 2));
    if (!(row.begins[i] <= this.timeAt(x + 2))) return;
    this.readout.textContent = `${duration((row.ends[i] - row.begins[i]) / 1e6)}  ${this.nameOf(row, i)}`;
  }

  draw() {
    const { canvas, from, pixel } = this;
    this.width = canvas.clientWidth;
    if (!this.width) return;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    const style = getComputedStyle(canvas);
    const colours = new Map();
    this.colour = (name) => colours.get(name) ?? colours.set(name, style.getPropertyValue(`--${name}`)).get(name);
    this.x = (time) => Math.max(Timeline.margin - 9, Math.min(this.width + 9, Timeline.margin + (time - from) / pixel));
    const pen = (this.pen = canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";

    const top = (i) => Timeline.axis + i * Timeline.rowHeight;
    this.rows.forEach((row, i) => this.drawTitle(row, this.rows[i - 1], top(i)));
    pen.beginPath();
    pen.rect(Timeline.margin, 0, this.width, canvas.clientHeight);
    pen.clip();
    this.drawAxis();
    this.rows.forEach((row, i) => this.drawRow(row, top(i)));
    if (this.focus) this.drawFocus();
    canvas.dataset.span = this.to - this.from;
  }

  write(text, x, y, colour, room = Infinity) {
    const letters = Math.floor(room / 7);
    if (letters < 4) return;
    this.pen.fillStyle = colour;
    this.pen.fillText(text.length > letters ? `${text.slice(0, letters - 1)}…` : text, x, y, Math.min(room - 4, this.width));
  }

  drawTitle(row, above, y) {
    if (above?.process === row.process && above.title === row.title) return;
    const opensProcess = this.data.processes.length > 1 && above?.process !== row.process;
    this.pen.fillStyle = this.colour(opensProcess ? "faint" : "line");
    this.pen.fillRect(0, y, this.width, 1);
    const title = opensProcess ? this.data.processes[row.process] : row.title;
    this.write(title, 6, y + 14, this.colour(opensProcess ? "ink" : "faint"), Timeline.margin - 8);
  }

  drawAxis() {
    const rough = 110 * this.pixel;
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map((n) => n * decade).find((length) => length >= rough);
    const [unit, size] = [["s", 1e9], ["ms", 1e6], ["µs", 1e3], ["ns", 1]].find(([, ns]) => step >= ns / 10) ?? ["ns", 1];
    const origin = this.focus?.start ?? 0;
    for (let n = Math.ceil((this.from - origin) / step); origin + n * step < this.to; ++n) {
      const x = this.x(origin + n * step);
      this.pen.fillStyle = this.colour("line");
      this.pen.fillRect(x, 4, 1, this.canvas.clientHeight);
      this.write(`${+((n * step) / size).toFixed(1)} ${unit}`, x + 4, 11, this.colour("faint"));
    }
  }

  /** At most one slice is drawn for each pixel, so the cost does not grow with the run. */
  drawRow(row, y) {
    const { pixel } = this;
    for (let i = firstEndingAfter(row, this.from); i < row.count && row.begins[i] < this.to; ) {
      const left = this.x(row.begins[i]);
      const width = Math.max(1, this.x(row.ends[i]) - left);
      if (row.kind === ROW.timers) this.drawBracket(row, i, left, width, y);
      else this.drawSlice(row, i, left, width, y);
      i = firstEndingAfter(row, row.begins[i] + pixel, i + 1);
    }
  }

  drawBracket(row, i, left, width, y) {
    const timer = this.data.timers[Math.floor(row.codes[i] / SLICE_KINDS)];
    const colour = this.colour(timer.verdict === "ok" ? "ok" : timer.severity);
    this.pen.fillStyle = colour;
    this.pen.fillRect(left, y + 16, width, 2);
    for (const x of [left - 1, left + width - 1]) this.pen.fillRect(x, y + 16, 2, 10);
    const room = (i + 1 < row.count ? this.x(row.begins[i + 1]) : this.width) - left;
    const gaveNoValue = row.begins[i] === this.focus?.start && this.focus.reported === null;
    const length = gaveNoValue ? "no value" : duration((row.ends[i] - row.begins[i]) / 1e6);
    this.write(`${this.nameOf(row, i)}: ${length}`, Math.max(left, Timeline.margin), y + 9, colour, room);
  }

  drawSlice(row, i, left, width, y) {
    const { pen, focus } = this;
    pen.fillStyle = this.colour(SLICE_COLOURS[row.codes[i] % SLICE_KINDS]);
    pen.fillRect(left, y + 4, width > 4 ? width - 1 : width, 19);
    let name = this.nameOf(row, i);
    // The timer's own work, where it lies past the timer's end.
    const isOwn = row.kind === ROW.queue && row.works[i] >= focus?.firstWork && row.works[i] <= focus.lastWork;
    if (isOwn && row.ends[i] > focus.stop + this.pixel) {
      const spill = Math.max(left, this.x(focus.stop));
      pen.fillStyle = this.colour(this.severity);
      pen.fillRect(spill, y + 4, Math.max(1, left + width - spill - 1), 19);
      name += ", after the timer has stopped";
    }
    const start = Math.max(left, Timeline.margin) + 5;
    this.write(name, start, y + 14, "#fff", left + width - start);
  }

  drawFocus() {
    const { pen, focus } = this;
    pen.strokeStyle = this.colour("ink");
    pen.setLineDash([3, 3]);
    pen.beginPath();
    for (const time of [focus.start, focus.stop]) {
      pen.moveTo(this.x(time), Timeline.axis + Timeline.rowHeight);
      pen.lineTo(this.x(time), this.canvas.clientHeight);
    }
    pen.stroke();
  }
}
