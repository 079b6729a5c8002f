// Draws the timelines from `drawing`, which bars.go encodes. Names reach the page only as textContent.
const LEFT = 40;
const AXIS = 20;
const tip = document.getElementById("tip");
const view = { from: 0, to: drawing.seconds, job: null };

function* varints(base64) {
  let value = 0;
  let scale = 1;
  for (const letter of atob(base64)) {
    const byte = letter.charCodeAt(0);
    value += (byte & 127) * scale;
    scale *= 128;
    if (byte < 128) {
      yield value % 2 ? -(value + 1) / 2 : value / 2;
      [value, scale] = [0, 1];
    }
  }
}

function decodeRow(base64) {
  const numbers = varints(base64);
  const next = () => numbers.next().value;
  const secondsPerTick = drawing.seconds / drawing.ticks;
  const bars = [];
  let end = 0;
  let stage = 0;
  for (const gap of numbers) {
    const start = end + gap;
    const code = next();
    end = start + next();
    stage += code >> 2;
    const [top, bottom] = code & 2 ? [next() / drawing.heights, next() / drawing.heights] : [0, 1];
    const job = drawing.stages[stage][0];
    bars.push({ start: start * secondsPerTick, end: end * secondsPerTick, job, stage, moving: code & 1, top, bottom });
  }
  return bars;
}

class Panel {
  constructor({ policy, label, machines, rows }) {
    this.machines = machines;
    this.rows = rows.map(decodeRow);
    const shared = this.rows.some((row) => row.some((bar) => bar.bottom - bar.top < 1));
    this.rowHeight = Math.min(shared ? 60 : 24, Math.max(2, Math.floor((shared ? 400 : 200) / rows.length)));
    this.barHeight = this.rowHeight - Math.round(this.rowHeight / 16);
    this.height = this.rowHeight * rows.length;

    const title = document.createElement("h3");
    title.append(policy, Object.assign(document.createElement("small"), { textContent: label }));
    this.canvas = document.createElement("canvas");
    this.canvas.style.height = `${this.height + AXIS}px`;
    document.getElementById("timelines").append(title, this.canvas);
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointerup = (event) => this.release(event);
    this.canvas.onpointermove = (event) => this.point(event);
    this.canvas.onpointerleave = () => (tip.hidden = true);
    this.canvas.onpointercancel = () => (this.pressed = undefined);
  }

  xOf(seconds) {
    return LEFT + ((seconds - view.from) / (view.to - view.from)) * (this.width - LEFT);
  }

  secondsAt(x) {
    const share = Math.min(Math.max(0, (x - LEFT) / (this.width - LEFT)), 1);
    return view.from + share * (view.to - view.from);
  }

  draw() {
    this.width = this.canvas.clientWidth;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = (this.height + AXIS) * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.rows.forEach((row, i) => this.drawRow(pen, row, i * this.rowHeight));
    this.drawAxes(pen);
  }

  drawRow(pen, row, y) {
    const height = this.barHeight;
    pen.fillStyle = drawing.idle;
    pen.fillRect(LEFT, y, this.width - LEFT, height);
    for (const bar of row) {
      if (bar.end < view.from || bar.start > view.to) continue;
      const left = Math.max(LEFT, this.xOf(bar.start));
      const width = Math.min(this.width, this.xOf(bar.end)) - left;
      pen.globalAlpha = view.job === null || view.job === bar.job ? 1 : 0.12;
      pen.fillStyle = bar.moving ? drawing.moving : drawing.colours[bar.job % drawing.colours.length];
      // Where there is room, a hairline parts one stage from the next.
      pen.fillRect(left, y + bar.top * height, width > 8 ? width - 0.6 : width, (bar.bottom - bar.top) * height);
    }
    pen.globalAlpha = 1;
  }

  drawAxes(pen) {
    pen.fillStyle = "#57606a";
    pen.font = "11px sans-serif";
    pen.textAlign = "right";
    pen.textBaseline = "top";
    for (let i = 0; i < this.rows.length; i += Math.ceil(this.rows.length / 5)) {
      pen.fillText(this.machines[i], LEFT - 6, i * this.rowHeight + Math.max(0, this.rowHeight / 2 - 5));
    }
    const rough = ((view.to - view.from) * 100) / this.width;
    const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((s) => s >= rough);
    pen.textAlign = "left";
    for (let i = Math.ceil(view.from / step); i * step <= view.to; i++) {
      const [x, label] = [Math.round(this.xOf(i * step)), `${Number((i * step).toPrecision(10))} s`];
      pen.fillRect(x, this.height, 1, 5);
      if (x + pen.measureText(label).width < this.width) pen.fillText(label, x, this.height + 7);
    }
  }

  // barAt finds the bar under the pointer, or the nearest within a pixel of it.
  barAt({ offsetX, offsetY }) {
    const index = Math.floor(offsetY / this.rowHeight);
    const y = offsetY - index * this.rowHeight;
    if (offsetX < LEFT || !this.rows[index]) return null;
    let [found, nearest] = [null, 1];
    for (const bar of this.rows[index]) {
      const across = Math.max(0, this.xOf(bar.start) - offsetX, offsetX - this.xOf(bar.end));
      const down = Math.max(0, bar.top * this.barHeight - y, y - bar.bottom * this.barHeight);
      if (across + down < nearest) [found, nearest] = [{ ...bar, machine: this.machines[index] }, across + down];
    }
    return found;
  }

  point(event) {
    if (this.pressed !== undefined) return this.drag(event);
    const bar = this.barAt(event);
    tip.hidden = !bar;
    if (!bar) return;
    tip.textContent = describe(bar);
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.max(0, event.clientY - tip.offsetHeight - 10)}px`;
  }

  press(event) {
    if (event.button !== 0) return;
    this.pressed = event.offsetX;
    this.backdrop = this.canvas.getContext("2d").getImageData(0, 0, this.canvas.width, this.canvas.height);
    tip.hidden = true;
    if (event.isTrusted) this.canvas.setPointerCapture(event.pointerId);
  }

  drag(event) {
    const pen = this.canvas.getContext("2d");
    pen.putImageData(this.backdrop, 0, 0);
    pen.fillStyle = "#0969da40";
    pen.fillRect(this.pressed, 0, event.offsetX - this.pressed, this.height);
  }

  release(event) {
    if (this.pressed === undefined) return;
    const [from, to] = [this.pressed, event.offsetX].map((x) => this.secondsAt(x)).sort((a, b) => a - b);
    if (Math.abs(event.offsetX - this.pressed) < 5) {
      const job = this.barAt(event)?.job ?? null;
      view.job = job === view.job ? null : job;
    } else if (to - from > (20 * drawing.seconds) / drawing.ticks) {
      Object.assign(view, { from, to });
    }
    this.pressed = this.backdrop = undefined;
    drawAll();
  }
}

function describe(bar) {
  const named = (kind, index, name) => (name ? `${kind} ${index}: ${name}` : `${kind} ${index}`);
  const [job, stage, stageName] = drawing.stages[bar.stage];
  const decimals = Math.min(Math.max(0, Math.floor(Math.log10(drawing.ticks / drawing.seconds))), 3);
  return [
    named("job", job, drawing.jobs[job]),
    named(bar.moving ? "moving to stage" : "stage", stage, stageName),
    `${drawing.machine} ${bar.machine}, from ${bar.start.toFixed(decimals)} to ${bar.end.toFixed(decimals)} s`,
  ].join("\n");
}

const panels = drawing.panels.map((panel) => new Panel(panel));
const drawAll = () => panels.forEach((panel) => panel.draw());
document.getElementById("reset").onclick = () => {
  Object.assign(view, { from: 0, to: drawing.seconds, job: null });
  drawAll();
};
addEventListener("resize", drawAll);
drawAll();
