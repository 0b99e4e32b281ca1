// The flame graph, with callers above their callees. In a comparison, colour is change.
/* global element, button, searchBox, matcher, counted, duration, percent */
/* global tooltip, readout, tell */
/* exported Flame */
"use strict";

/**
 * @typedef {{name: string, weight: number, weights: number[], depth: number, parent?: FlameNode,
 *     children: FlameNode[]}} FlameNode
 */

const FRAME_HEIGHT = 19;
const NARROWEST_FRAME = 0.001;
const MEASURES = {
    cpu: "CPU time", wall: "Wall time", events: "Events", calls: "Calls", time: "Time in calls",
    functions: "Function calls", function_time: "Time in functions",
};

/** @param {FlameData} data @param {number} side whose weights give the widths */
function growFlame(data, side) {
    /** @type {FlameNode[]} */
    const nodes = [];
    for (const [parentIndex, name, ...weights] of data.nodes) {
        const parent = nodes[parentIndex];
        const depth = parent ? parent.depth + 1 : 0;
        const node = { name, weight: weights[side], weights, depth, parent, children: [] };
        if (parent) parent.children.push(node);
        nodes.push(node);
    }
    nodes.forEach(node => node.children.sort((a, b) => b.weight - a.weight));
    return nodes[0];
}

/**
 * The same name always has the same warm hue.
 * @param {string} name
 */
function hueOf(name) {
    return 8 + [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0) % 42;
}

class Flame {
    /** @param {FlameData[]} flames @param {boolean} compares */
    constructor(flames, compares) {
        this.flames = flames;
        this.compares = compares;
        this.data = flames[0];
        this.side = compares ? 1 : 0;
        this.top = this.focus = this.picked = growFlame(this.data, this.side);
        /** @type {Map<FlameNode, HTMLElement>} */
        this.drawn = new Map();
        this.search = searchBox("Search functions", () => this.draw());
        this.matched = element("span", "range");
        this.frames = element("div", "frames");
        this.scroller = element("div", "flames", this.frames);
        this.scroller.tabIndex = 0;
        this.scroller.setAttribute("role", "application");
        this.scroller.setAttribute("aria-label",
            "Flame graph. Arrows pick a frame, Enter zooms to it, and Escape zooms out.");
        this.scroller.addEventListener("keydown", event => this.press(event));
        this.frames.addEventListener("pointerleave", () => tooltip.hide());
        this.readout = readout();
        this.note = element("p", "note");
        this.measures = flames.map(data =>
            button(MEASURES[data.measure], () => this.choose(data, this.side)));
        this.sides = (compares ? ["Widths before", "Widths after"] : []).map((label, side) =>
            button(label, () => this.choose(this.data, side)));
        const toolbar = element("div", "toolbar",
            element("div", "choices", ...this.measures, ...this.sides), this.matched, this.search,
            button("Reset", () => this.zoom(this.top)));
        this.root = element("div", "flame", toolbar, this.scroller, this.readout, this.note);
        this.choose(this.data, this.side);
    }

    /** @param {FlameData} data @param {number} side */
    choose(data, side) {
        [this.data, this.side] = [data, side];
        this.top = growFlame(data, side);
        this.measures.forEach((choice, i) =>
            choice.setAttribute("aria-pressed", `${this.flames[i] === data}`));
        this.sides.forEach((choice, i) => choice.setAttribute("aria-pressed", `${i === side}`));
        this.note.textContent = (this.compares ? "Red has grown, and blue has shrunk. " : "") +
            "Callers stand above their callees. Click or tap a frame to zoom, or pick one with " +
            "the arrow keys and press Enter." +
            (data.pruned ? " The narrowest frames are counted in their callers only." : "");
        this.zoom(this.top);
    }

    /** @param {FlameNode} node */
    zoom(node) {
        this.focus = node;
        tooltip.hide();
        this.draw();
        this.scroller.scrollTop = Math.max(0, node.depth - 4) * FRAME_HEIGHT;
        this.pick(node);
    }

    /** @param {FlameNode} node */
    pick(node) {
        this.picked = node;
        this.drawn.forEach((frame, each) => frame.classList.toggle("picked", each === node));
        tell(this.readout, [node.name, this.describe(node.weights)]);
        const { scrollTop, clientHeight } = this.scroller;
        const top = node.depth * FRAME_HEIGHT;
        this.scroller.scrollTop =
            Math.min(top, Math.max(scrollTop, top + FRAME_HEIGHT - clientHeight));
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const { picked, drawn } = this;
        const left = (/** @type {FlameNode} */ node) =>
            parseFloat((drawn.get(node) || this.frames).style.left);
        const level = [...drawn.keys()].filter(node => node.depth === picked.depth)
            .sort((a, b) => left(a) - left(b));
        /** @type {Record<string, FlameNode | undefined>} */
        const targets = {
            ArrowUp: picked.parent, ArrowDown: picked.children.find(node => drawn.has(node)),
            ArrowLeft: level[level.indexOf(picked) - 1],
            ArrowRight: level[level.indexOf(picked) + 1],
            Enter: picked, Escape: this.top,
        };
        if (!(event.key in targets) || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        if (event.key.startsWith("Arrow")) this.pick(targets[event.key] || picked);
        else this.zoom(targets[event.key] || picked);
    }

    /** A match within a match counts once.
     * @param {(node: FlameNode) => boolean} matches */
    describeMatches(matches) {
        const pending = [this.top];
        let weights = this.top.weights.map(() => 0);
        for (let node; (node = pending.pop());) {
            if (matches(node)) weights = node.weights.map((weight, i) => weight + weights[i]);
            else pending.push(...node.children);
        }
        return weights.some(Boolean) ? `Matched: ${this.describe(weights)}` : "No frame matches.";
    }

    /** @param {number[]} weights */
    describe(weights) {
        const measure = this.data.measure;
        const isCount = measure === "calls" || measure === "functions" || measure === "events";
        const unit = measure === "events" ? "event" : "call";
        const [first, second] =
            weights.map(weight => isCount ? counted(weight, unit) : duration(weight));
        return second ? `${first} before, ${second} after` :
            `${first}, ${percent(weights[0] / this.top.weight)}`;
    }

    /** @param {FlameNode} node @param {number} left @param {number} width */
    drawFrame(node, left, width) {
        const frame = element("div", "frame", width > 0.015 ? node.name : "");
        const [before, after] = node.weights;
        frame.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
            `top: ${node.depth * FRAME_HEIGHT}px; --hue: ${hueOf(node.name)}`;
        if (this.compares) {
            frame.classList.add(after > before ? "grown" : "shrunk");
            frame.style.setProperty("--change",
                `${Math.abs(after - before) / Math.max(before, after)}`);
        }
        frame.classList.toggle("picked", node === this.picked);
        frame.addEventListener("click", () => this.zoom(node));
        frame.addEventListener("pointermove",
            event => tooltip.show(event, [node.name, this.describe(node.weights)]));
        this.frames.append(frame);
        this.drawn.set(node, frame);
        return frame;
    }

    draw() {
        this.frames.replaceChildren();
        this.drawn.clear();
        for (let node = this.focus.parent; node; node = node.parent)
            this.drawFrame(node, 0, 1).classList.add("caller");
        const pending = [{ node: this.focus, left: 0 }];
        let deepest = 0;
        for (let next; (next = pending.pop());) {
            let left = next.left;
            this.drawFrame(next.node, left, next.node.weight / this.focus.weight);
            deepest = Math.max(deepest, next.node.depth);
            for (const node of next.node.children) {
                const width = node.weight / this.focus.weight;
                if (width >= NARROWEST_FRAME) pending.push({ node, left });
                left += width;
            }
        }
        this.frames.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
        const [typed, hasText] = [this.search.value.trim(), matcher(this.search.value)];
        const matches = (/** @type {FlameNode} */ node) =>
            Boolean(typed && node.parent && hasText(node.name));
        this.drawn.forEach((frame, node) => frame.classList.toggle("match", matches(node)));
        this.matched.textContent = typed && this.describeMatches(matches);
    }
}
