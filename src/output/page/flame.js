// The flame graph, with callers above their callees.
/* global element, button, counted, duration, percent, tooltip */
/* exported Flame */
"use strict";

/** @typedef {{name: string, weight: number, parent?: FlameNode, children: FlameNode[]}} FlameNode*/

const FRAME_HEIGHT = 19;
const NARROWEST_FRAME = 0.001;
const MEASURES = {
    cpu: "CPU time", wall: "Wall time", events: "Events", calls: "Calls", time: "Time in calls",
    functions: "Function calls", function_time: "Time in functions",
};

/** @param {FlameData} data */
function growFlame(data) {
    /** @type {FlameNode[]} */
    const nodes = [];
    for (const [parentIndex, name, weight] of data.nodes) {
        const parent = nodes[parentIndex];
        const node = { name, weight, parent, children: [] };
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
    /** @param {FlameData[]} flames */
    constructor(flames) {
        this.data = flames[0];
        this.top = this.focus = growFlame(this.data);
        this.search = element("input");
        this.search.type = "search";
        this.search.placeholder = "Search functions";
        this.search.addEventListener("input", () => this.draw());
        this.matched = element("span", "range");
        this.frames = element("div", "frames");
        this.frames.addEventListener("mouseleave", () => tooltip.hide());
        this.note = element("p", "note");
        this.choices = flames.map((data, i) =>
            button(MEASURES[data.measure], () => this.choose(data, i)));
        const toolbar = element("div", "toolbar", element("div", "choices", ...this.choices),
            this.matched, this.search, button("Reset", () => this.zoom(this.top)));
        this.root = element("div", "flame", toolbar, element("div", "flames", this.frames),
            this.note);
        this.choose(flames[0], 0);
    }

    /** @param {FlameData} data @param {number} index */
    choose(data, index) {
        this.data = data;
        this.top = growFlame(data);
        this.choices.forEach((choice, i) => choice.setAttribute("aria-pressed", `${i === index}`));
        this.note.textContent = "Callers stand above their callees. Click a frame to zoom." +
            (data.pruned ? " The narrowest frames are counted in their callers only." : "");
        this.zoom(this.top);
    }

    /** @param {FlameNode} node */
    zoom(node) {
        this.focus = node;
        tooltip.hide();
        this.draw();
    }

    /** @param {FlameNode} node */
    matches(node) {
        const wanted = this.search.value.toLowerCase();
        return Boolean(wanted && node.parent && node.name.toLowerCase().includes(wanted));
    }

    /** A match within a match counts once. */
    matchedWeight() {
        const pending = [this.top];
        let weight = 0;
        for (let node; (node = pending.pop());) {
            if (this.matches(node)) weight += node.weight;
            else pending.push(...node.children);
        }
        return weight;
    }

    /** @param {number} weight */
    describe(weight) {
        const measure = this.data.measure;
        const isCount = measure === "calls" || measure === "functions" || measure === "events";
        const unit = measure === "events" ? "event" : "call";
        const amount = isCount ? counted(weight, unit) : duration(weight);
        return `${amount}, ${percent(weight / this.top.weight)}`;
    }

    /** @param {FlameNode} node @param {number} depth @param {number} left @param {number} width */
    drawFrame(node, depth, left, width) {
        const frame = element("div", "frame", width > 0.015 ? node.name : "");
        frame.style.cssText = `left: ${100 * left}%; width: ${100 * width}%; ` +
            `top: ${depth * FRAME_HEIGHT}px; --hue: ${hueOf(node.name)}`;
        frame.classList.toggle("match", this.matches(node));
        frame.addEventListener("click", () => this.zoom(node));
        frame.addEventListener("mousemove",
            event => tooltip.show(event, node.name, this.describe(node.weight)));
        this.frames.append(frame);
        return frame;
    }

    draw() {
        const callers = [];
        for (let node = this.focus.parent; node; node = node.parent) callers.unshift(node);
        this.frames.replaceChildren();
        callers.forEach((node, depth) => this.drawFrame(node, depth, 0, 1).classList.add("caller"));
        const pending = [{ node: this.focus, depth: callers.length, left: 0 }];
        let deepest = 0;
        for (let next; (next = pending.pop());) {
            let left = next.left;
            this.drawFrame(next.node, next.depth, left, next.node.weight / this.focus.weight);
            deepest = Math.max(deepest, next.depth);
            for (const node of next.node.children) {
                const width = node.weight / this.focus.weight;
                if (width >= NARROWEST_FRAME) pending.push({ node, depth: next.depth + 1, left });
                left += width;
            }
        }
        this.frames.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
        this.matched.textContent =
            this.search.value ? `Matched: ${this.describe(this.matchedWeight())}` : "";
    }
}
