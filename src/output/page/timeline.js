// The timeline: a lane for each thread. Only the lanes in view are drawn.
/* global element, button, counted, duration, percent, tooltip */
/* exported Timeline */
"use strict";

const AXIS_HEIGHT = 24;
const LANE_HEIGHT = 22;
const LABEL_WIDTH = 190;
const SHORTEST_VIEW = 1000;

class Timeline {
    /** @param {TimelineData} data @param {number} elapsed */
    constructor(data, elapsed) {
        const births = new Map();
        data.lanes.forEach((lane, i) => births.has(lane.pid) || births.set(lane.pid, i));
        this.data = data;
        this.lanes = [...data.lanes].sort((a, b) => births.get(a.pid) - births.get(b.pid));
        this.elapsed = Math.max(elapsed, SHORTEST_VIEW);
        this.from = 0;
        this.span = this.elapsed;
        /** @type {[number, number] | null} */
        this.dragged = null;
        this.canvas = element("canvas");
        this.canvas.tabIndex = 0;
        this.canvas.setAttribute("aria-label", "Timeline. Plus and minus zoom; arrows pan.");
        const content = element("div", "", this.canvas);
        content.style.height = `${AXIS_HEIGHT + LANE_HEIGHT * this.lanes.length + 4}px`;
        this.scroller = element("div", "lanes", content);
        this.range = element("span", "range");
        this.root = element("div", "timeline", this.drawToolbar(), this.scroller,
            ...this.notes().map(note => element("p", "note", note)));
        this.listen();
    }

    notes() {
        const { grain, lostLanes, lostSignals } = this.data;
        const notes = ["Drag to zoom in, and double-click to zoom out. Ctrl and the wheel zoom; " +
            "Shift and the wheel pan. A gap in a lane is time outside the traced calls."];
        if (grain) {
            notes.push(`Calls within ${duration(grain)} are merged. A merged bar is as high as ` +
                "the share of its time that was spent in calls.");
        }
        if (lostLanes) notes.push(`The last ${counted(lostLanes, "thread")} are not drawn.`);
        if (lostSignals) notes.push(`The last ${counted(lostSignals, "signal")} are not drawn.`);
        return notes;
    }

    drawToolbar() {
        const keys = [...this.data.themes, "failed", "signal"].map(theme => {
            const swatch = element("i", theme);
            swatch.style.background = `var(--${theme})`;
            return element("span", "", swatch, theme === "io" ? "read and write" : theme);
        });
        return element("div", "toolbar", element("div", "legend", ...keys), this.range,
            button("\u2212", () => this.zoom(2, 0.5)), button("+", () => this.zoom(0.5, 0.5)),
            button("Reset", () => this.show(0, this.elapsed)));
    }

    listen() {
        const canvas = this.canvas;
        new ResizeObserver(() => this.draw()).observe(this.scroller);
        document.addEventListener("themechange", () => this.draw());
        this.scroller.addEventListener("scroll", () => this.draw());
        canvas.addEventListener("pointerdown", event => {
            if (event.button) return;
            this.dragged = [event.offsetX, event.offsetX];
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("pointermove", event => this.move(event));
        canvas.addEventListener("pointerup", () => this.drop());
        canvas.addEventListener("pointercancel", () => this.dragged = null);
        canvas.addEventListener("pointerleave", () => tooltip.hide());
        canvas.addEventListener("dblclick", () => this.show(0, this.elapsed));
        canvas.addEventListener("wheel", event => this.turn(event), { passive: false });
        canvas.addEventListener("keydown", ({ key }) => {
            if (key === "+" || key === "=" || key === "-") this.zoom(key === "-" ? 2 : 0.5, 0.5);
            if (key === "ArrowLeft" || key === "ArrowRight") this.pan(key[5] === "L" ? -0.2 : 0.2);
        });
    }

    get plotWidth() {
        return Math.max(1, this.scroller.clientWidth - LABEL_WIDTH - 8);
    }

    /** @param {number} x */
    timeAt(x) {
        return this.from + Math.max(0, x - LABEL_WIDTH) / this.plotWidth * this.span;
    }

    /** @param {number} from @param {number} span */
    show(from, span) {
        this.span = Math.min(Math.max(span, SHORTEST_VIEW), this.elapsed);
        this.from = Math.min(Math.max(from, 0), this.elapsed - this.span);
        tooltip.hide();
        this.draw();
    }

    /** @param {number} factor @param {number} pivot a share of the width */
    zoom(factor, pivot) {
        const span = Math.max(this.span * factor, SHORTEST_VIEW);
        this.show(this.from + (this.span - span) * pivot, span);
    }

    /** @param {number} share */
    pan(share) {
        this.show(this.from + share * this.span, this.span);
    }

    /** @param {WheelEvent} event */
    turn(event) {
        if (event.ctrlKey || event.metaKey) {
            const pivot = (this.timeAt(event.offsetX) - this.from) / this.span;
            this.zoom(Math.exp(event.deltaY / 250), pivot);
        } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            this.pan((event.deltaX || event.deltaY) / this.plotWidth);
        } else {
            return;
        }
        event.preventDefault();
    }

    /** @param {PointerEvent} event */
    move(event) {
        if (!this.dragged) return this.explain(event);
        this.dragged[1] = event.offsetX;
        tooltip.hide();
        this.draw();
    }

    drop() {
        const [left, right] = (this.dragged || [0, 0]).sort((a, b) => a - b);
        this.dragged = null;
        if (right - left > 4) this.show(this.timeAt(left), this.timeAt(right) - this.timeAt(left));
        else this.draw();
    }

    /** @param {PointerEvent} event */
    explain(event) {
        const y = event.offsetY - AXIS_HEIGHT;
        const lane = this.lanes[Math.floor((y + this.scroller.scrollTop) / LANE_HEIGHT)];
        if (!lane || y < 0) return tooltip.hide();
        const who = `Thread ${lane.tid} (${lane.name}) of process ${lane.pid}`;
        const time = this.timeAt(event.offsetX);
        const reach = 3 * this.span / this.plotWidth;
        const at = (/** @type {number} */ moment) => duration(moment, reach);
        if (event.offsetX < LABEL_WIDTH)
            return tooltip.show(event, who, `From ${at(lane.start)} to ${at(lane.end)}`);
        const signal = lane.signals.find(([moment]) => Math.abs(moment - time) < reach);
        if (signal) return tooltip.show(event, signal[1], `At ${at(signal[0])}`, who);
        const distance = (/** @type {Stretch} */ [start, length]) =>
            Math.max(start - time, time - start - length);
        const [nearest] = lane.stretches.filter(stretch => distance(stretch) < reach)
            .sort((a, b) => distance(a) - distance(b));
        if (!nearest) return tooltip.hide();
        const [start, length, , calls, errors, busy, longest, line] = nearest;
        tooltip.show(event, line, calls === 1 ? `Took ${duration(length)}, from ${at(start)}` :
            `Took ${duration(longest)}: the longest of ${counted(calls, "call")} in the ` +
            `${duration(length)} from ${at(start)}. They took ${percent(busy / (length || 1))} ` +
            `of that time, with ${counted(errors, "error")}.`, who);
    }

    draw() {
        const { clientWidth: width, clientHeight: height, scrollTop } = this.scroller;
        const pen = this.canvas.getContext("2d");
        if (!pen) return;
        const style = getComputedStyle(this.root);
        const names = [...this.data.themes, "failed", "signal", "text", "faint", "rule", "well",
            "card", "accent"];
        const colors = Object.fromEntries(names.map(n => [n, style.getPropertyValue(`--${n}`)]));
        this.canvas.width = width * devicePixelRatio;
        this.canvas.height = height * devicePixelRatio;
        this.canvas.style.cssText = `width: ${width}px; height: ${height}px`;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `12px ${style.fontFamily}`;
        pen.textBaseline = "middle";
        const first = Math.floor(scrollTop / LANE_HEIGHT);
        this.lanes.slice(first, first + height / LANE_HEIGHT + 2).forEach((lane, i) =>
            this.drawLane(pen, colors, lane, AXIS_HEIGHT + (first + i) * LANE_HEIGHT - scrollTop));
        this.drawAxis(pen, colors, width);
        if (this.dragged) {
            pen.globalAlpha = 0.2;
            pen.fillStyle = colors.accent;
            pen.fillRect(this.dragged[0], 0, this.dragged[1] - this.dragged[0], height);
        }
        this.range.textContent = `${duration(this.span)} in view`;
    }

    /** @param {CanvasRenderingContext2D} pen @param {Record<string, string>} colors
     * @param {number} width */
    drawAxis(pen, colors, width) {
        const least = this.span / this.plotWidth * 100;
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
        pen.fillStyle = colors.card;
        pen.fillRect(0, 0, width, AXIS_HEIGHT);
        for (let tick = Math.ceil(this.from / step); tick * step <= this.from + this.span; tick++) {
            const x = LABEL_WIDTH + (tick * step - this.from) / this.span * this.plotWidth;
            const label = tick ? duration(tick * step, step) : "0";
            pen.fillStyle = colors.rule;
            pen.fillRect(Math.round(x), 4, 1, AXIS_HEIGHT - 4);
            pen.fillStyle = colors.faint;
            if (x + 5 + pen.measureText(label).width < width) pen.fillText(label, x + 5, 12);
        }
    }

    /** @param {CanvasRenderingContext2D} pen @param {Record<string, string>} colors
     * @param {Lane} lane @param {number} top */
    drawLane(pen, colors, lane, top) {
        const scale = this.plotWidth / this.span;
        const [full, bottom] = [LANE_HEIGHT - 6, top + LANE_HEIGHT - 3];
        /** @type {(color: string, start: number, length: number, y: number, h: number) => void} */
        const fill = (color, start, length, y, height) => {
            const left = Math.max(0, (start - this.from) * scale);
            const right = Math.min(this.plotWidth, (start + length - this.from) * scale);
            if (right < left) return;
            pen.fillStyle = color;
            pen.fillRect(LABEL_WIDTH + left, y, Math.max(1, right - left), height);
        };
        fill(colors.well, lane.start, lane.end - lane.start, bottom - full, full);
        for (const [start, length, theme, calls, errors, busy, , line] of lane.stretches) {
            if (start + length < this.from || start > this.from + this.span) continue;
            const height = calls === 1 ? full : Math.min(full, 2 + (full - 2) * busy / length || 2);
            fill(colors[this.data.themes[theme]], start, length, bottom - height, height);
            if (errors) fill(colors.failed, start, length, bottom, 2);
            const left = Math.max(start, this.from);
            const room = (Math.min(start + length, this.from + this.span) - left) * scale;
            const name = calls === 1 && room > 30 ? line.split("(")[0] : "";
            if (!name || pen.measureText(name).width + 8 > room) continue;
            pen.fillStyle = this.data.themes[theme] === "wait" ? colors.text : colors.card;
            pen.fillText(name, LABEL_WIDTH + (left - this.from) * scale + 4, top + 11.5);
        }
        for (const [time] of lane.signals)
            fill(colors.signal, time - 2 / scale, 4 / scale, top, 5);
        const indent = lane.tid === lane.pid ? 0 : 12;
        pen.fillStyle = colors.text;
        pen.fillText(lane.name, indent, top + 11.5, LABEL_WIDTH - 68 - indent);
        pen.fillStyle = colors.faint;
        pen.fillText(`${lane.tid}`, LABEL_WIDTH - 10 - pen.measureText(`${lane.tid}`).width,
            top + 11.5);
    }
}
