// The timeline: a lane for each thread, and what a mouse, a finger and the keys do to it.
/* global element, button, searchBox, matcher, count, counted, duration, percent */
/* global tooltip, readout, tell, LanePainter, AXIS_HEIGHT, NAME_HEIGHT */
/* exported Timeline */
"use strict";

const LANE_HEIGHT = 22;
const SHORTEST_VIEW = 1000;
// As in page.css.
const NARROW = matchMedia("(max-width: 640px)");

/**
 * Of the whole machine, a thread is known to be there only while it makes calls.
 * @param {Lane} lane @returns {Lane[]}
 */
function fitToCalls(lane) {
    const [first, last] = [lane.stretches[0], lane.stretches[lane.stretches.length - 1]];
    return first ? [Object.assign(lane, { start: first[0], end: last[0] + last[1] })] : [];
}

class Timeline {
    /** @param {Run} run */
    constructor({ timeline: data, elapsed, machine }) {
        this.data = data;
        this.machine = machine;
        this.all = machine ? data.lanes.flatMap(fitToCalls) : data.lanes;
        this.elapsed = Math.max(elapsed, SHORTEST_VIEW);
        this.from = 0;
        this.span = this.elapsed;
        /** @type {Lane[]} those that match the search, in the chosen order */
        this.lanes = [];
        this.byLength = false;
        /** @type {Lane | undefined} what is picked */
        this.lane = undefined;
        /** @type {Stretch | undefined} */
        this.stretch = undefined;
        /** @type {[number, number] | null} */
        this.dragged = null;
        this.pressedAt = NaN;
        this.canvas = element("canvas");
        this.canvas.tabIndex = 0;
        this.canvas.setAttribute("role", "application");
        this.canvas.setAttribute("aria-label",
            "Timeline. Arrows pick a lane and a call, Enter zooms to it, and Escape zooms out.");
        this.content = element("div", "", this.canvas);
        this.scroller = element("div", "lanes", this.content);
        this.scroller.tabIndex = -1;
        this.range = element("span", "range");
        this.found = element("p", "note found");
        this.readout = readout();
        this.search = searchBox("Search lanes", () => this.arrange());
        this.order = button("Longest first", () => {
            this.byLength = !this.byLength;
            this.arrange();
        });
        this.root = element("div", "timeline", this.drawToolbar(), this.scroller, this.found,
            this.readout, this.drawLegend(),
            ...this.notes().map(note => element("p", "note", note)));
        this.listen();
        this.arrange();
    }

    notes() {
        const { grain, lostLanes, lostSignals } = this.data;
        const notes = ["Click or tap a call to read it, or pick one with the arrow keys and zoom " +
            "to it with Enter. Drag to zoom in, and double-click to zoom out. Ctrl and the wheel " +
            "zoom; Shift and the wheel or the arrows pan. A gap in a lane is time outside the " +
            "traced calls."];
        if (this.machine) {
            notes.push("A lane runs from its thread's first call to its last. No memory was " +
                "read, so paths and data are shown as addresses.");
        }
        if (grain) {
            notes.push(`Calls within ${duration(grain)} are merged. A merged bar is as high as ` +
                "the share of its time that was spent in calls.");
        }
        if (lostLanes) notes.push(`The last ${counted(lostLanes, "thread")} are not drawn.`);
        if (lostSignals) notes.push(`The last ${counted(lostSignals, "signal")} are not drawn.`);
        return notes;
    }

    drawLegend() {
        const keys = [...this.data.themes, "failed", "signal"].map(theme => {
            const swatch = element("i", theme);
            swatch.style.background = `var(--${theme})`;
            return element("span", "", swatch, theme === "io" ? "read and write" : theme);
        });
        return element("div", "legend", ...keys);
    }

    drawToolbar() {
        return element("div", "toolbar", this.search, this.order, this.range,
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
            this.pressedAt = event.offsetX;
            if (this.isOnName(event)) return;
            this.dragged = [event.offsetX, event.offsetX];
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("pointermove", event => this.move(event));
        canvas.addEventListener("pointerup", event => this.drop(event));
        canvas.addEventListener("pointercancel", () => {
            this.dragged = null;
            this.draw();
        });
        canvas.addEventListener("pointerleave", () => tooltip.hide());
        canvas.addEventListener("dblclick", () => this.show(0, this.elapsed));
        canvas.addEventListener("wheel", event => this.turn(event), { passive: false });
        canvas.addEventListener("keydown", event => this.press(event));
    }

    get labelWidth() {
        return NARROW.matches ? 0 : Math.round(Math.max(240, 0.3 * this.scroller.clientWidth));
    }

    get laneHeight() {
        return LANE_HEIGHT + (NARROW.matches ? NAME_HEIGHT : 0);
    }

    get plotWidth() {
        return Math.max(1, this.scroller.clientWidth - this.labelWidth - 8);
    }

    /** Whether each thread is under its process. */
    get isWhole() {
        return !this.byLength && this.lanes.length === this.data.lanes.length;
    }

    /** @param {number} x */
    timeAt(x) {
        const share = Math.min(Math.max(0, x - this.labelWidth) / this.plotWidth, 1);
        return this.from + share * this.span;
    }

    /** @param {Lane} lane */
    commandOf(lane) {
        const leader = this.data.lanes[lane.leader];
        return leader.command || leader.name;
    }

    arrange() {
        const { all } = this;
        const matches = matcher(this.search.value);
        this.lanes = all
            .filter(lane => [this.commandOf(lane), lane.name, `${lane.tid}`, `${lane.pid}`]
                .some(matches))
            .sort((a, b) => this.byLength ? b.end - b.start - (a.end - a.start) :
                a.leader - b.leader);
        const shown = this.lanes.length;
        this.content.style.height = `calc(${AXIS_HEIGHT + 4}px + ${shown} * var(--lane))`;
        this.order.setAttribute("aria-pressed", `${this.byLength}`);
        this.found.textContent = shown === all.length ? "" : shown ?
            `${count(shown)} of ${counted(all.length, "lane")}.` : "No lane matches.";
        this.scroller.scrollTop = 0;
        this.pick(undefined);
    }

    /** @param {Lane | undefined} lane @param {Stretch} [stretch] @param {string[]} [words] */
    pick(lane, stretch, words) {
        [this.lane, this.stretch] = [lane, stretch];
        tell(this.readout, lane ? words || this.describe(lane, stretch) : []);
        if (lane) {
            const top = this.lanes.indexOf(lane) * this.laneHeight;
            const { scrollTop, clientHeight } = this.scroller;
            this.scroller.scrollTop = Math.min(top,
                Math.max(scrollTop, top + this.laneHeight + AXIS_HEIGHT - clientHeight));
        }
        this.draw();
    }

    /**
     * Makes a link lead to a thread's lane, if it has one. An id may have been used twice.
     * @param {HTMLAnchorElement} link @param {number} tid @param {number} [start]
     */
    link(link, tid, start) {
        const lanes = this.all.filter(each => each.tid === tid);
        const lane = lanes.find(each => each.start === start) || lanes[0];
        if (!lane) return false;
        link.href = "#timeline";
        link.addEventListener("click", event => {
            event.preventDefault();
            this.search.value = "";
            this.arrange();
            this.pick(lane);
            this.zoomToPicked();
            (this.root.parentElement || this.root).scrollIntoView();
            this.canvas.focus({ preventScroll: true });
        });
        return true;
    }

    zoomToPicked() {
        if (!this.lane) return;
        const [start, length] = this.stretch || [this.lane.start, this.lane.end - this.lane.start];
        const span = Math.max(length * (this.stretch ? 3 : 1.2), SHORTEST_VIEW);
        this.show(start + (length - span) / 2, span);
    }

    /** @param {number} step */
    pickLane(step) {
        const at = this.lane ? this.lanes.indexOf(this.lane) + step : 0;
        this.pick(this.lanes[Math.min(Math.max(at, 0), this.lanes.length - 1)]);
    }

    /** The first step is to a call in view.
     * @param {number} step */
    pickCall(step) {
        const lane = this.lane || this.lanes[0];
        if (!lane) return;
        const all = lane.stretches;
        const at = this.stretch ? all.indexOf(this.stretch) + step :
            !Number.isFinite(step) ? step : step > 0 ?
                all.filter(([start, length]) => start + length < this.from).length :
                all.filter(([start]) => start <= this.from + this.span).length - 1;
        const stretch = all[Math.min(Math.max(at, 0), all.length - 1)];
        if (stretch && (stretch[0] > this.from + this.span || stretch[0] + stretch[1] < this.from))
            this.show(stretch[0] - this.span / 2, this.span);
        this.pick(lane, stretch);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const move = (/** @type {number} */ step) =>
            event.shiftKey ? this.pan(step / 5) : this.pickCall(step);
        const pivot = this.stretch ? (this.stretch[0] - this.from) / this.span : 0.5;
        const zoom = (/** @type {number} */ factor) =>
            this.zoom(factor, pivot < 0 || pivot > 1 ? 0.5 : pivot);
        /** @type {Record<string, () => void>} */
        const acts = {
            ArrowUp: () => this.pickLane(-1), ArrowDown: () => this.pickLane(1),
            ArrowLeft: () => move(-1), ArrowRight: () => move(1),
            Home: () => this.pickCall(-Infinity), End: () => this.pickCall(Infinity),
            Enter: () => this.zoomToPicked(), Escape: () => this.show(0, this.elapsed),
            "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2),
        };
        if (!acts[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        acts[event.key]();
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
        if (!this.dragged) {
            this.canvas.style.cursor = this.isOnName(event) ? "default" : "";
            return tooltip.show(event, this.findAt(event)[2]);
        }
        this.dragged[1] = Math.max(event.offsetX, this.labelWidth);
        tooltip.hide();
        this.draw();
    }

    /** @param {PointerEvent} event */
    drop(event) {
        const slack = event.pointerType === "touch" ? 12 : 4;
        const [left, right] = (this.dragged || [0, 0]).sort((a, b) => a - b);
        const isClick = Math.abs(event.offsetX - this.pressedAt) <= slack;
        [this.dragged, this.pressedAt] = [null, NaN];
        if (isClick) this.pick(...this.findAt(event));
        else if (right - left <= slack) this.draw();
        else this.show(this.timeAt(left), this.timeAt(right) - this.timeAt(left));
    }

    /** @param {PointerEvent} event */
    isOnName({ offsetX, offsetY }) {
        if (!NARROW.matches) return offsetX < this.labelWidth;
        return offsetY >= AXIS_HEIGHT &&
            (offsetY - AXIS_HEIGHT + this.scroller.scrollTop) % this.laneHeight < NAME_HEIGHT;
    }

    /** @param {PointerEvent} event @returns {[Lane | undefined, Stretch | undefined, string[]]} */
    findAt(event) {
        const y = event.offsetY - AXIS_HEIGHT;
        const lane = this.lanes[Math.floor((y + this.scroller.scrollTop) / this.laneHeight)];
        if (!lane || y < 0) return [undefined, undefined, []];
        if (this.isOnName(event)) return [lane, undefined, this.describe(lane)];
        const time = this.timeAt(event.offsetX);
        const reach = (event.pointerType === "touch" ? 16 : 3) * this.span / this.plotWidth;
        const signal = lane.signals.find(
            ([moment]) => Math.abs(moment - time) < 3 * this.span / this.plotWidth);
        if (signal) return [lane, undefined, [signal[1], `At ${this.at(signal[0])}`, who(lane)]];
        const distance = (/** @type {Stretch} */ [start, length]) =>
            Math.max(start - time, time - start - length);
        const [nearest] = lane.stretches.filter(stretch => distance(stretch) < reach)
            .sort((a, b) => distance(a) - distance(b));
        return nearest ? [lane, nearest, this.describe(lane, nearest)] : [undefined, undefined, []];
    }

    /** @param {number} moment */
    at(moment) {
        return duration(moment, 3 * this.span / this.plotWidth);
    }

    /** @param {Lane} lane @param {Stretch} [stretch] */
    describe(lane, stretch) {
        if (!stretch) {
            return [this.commandOf(lane), `Traced for ${duration(lane.end - lane.start)}, ` +
                `from ${this.at(lane.start)} to ${this.at(lane.end)}`, who(lane)];
        }
        const [start, length, , calls, errors, busy, longest, line] = stretch;
        return [line, calls === 1 ? `Took ${duration(length)}, from ${this.at(start)}` :
            `Took ${duration(longest)}: the longest of ${counted(calls, "call")} in the ` +
            `${duration(length)} from ${this.at(start)}. They took ` +
            `${percent(busy / (length || 1))} of that time, with ${counted(errors, "error")}.`,
        who(lane)];
    }

    draw() {
        const pen = this.canvas.getContext("2d");
        if (pen && this.root.isConnected) new LanePainter(this, pen).paint();
        this.range.textContent = `${duration(this.span)} in view`;
    }
}

/** @param {Lane} lane */
function who(lane) {
    return `Thread ${lane.tid} (${lane.name}) of process ${lane.pid}`;
}
