// Elements, figures and the tooltip. Text reaches the document only as text nodes.
/* exported element, button, count, counted, duration, percent, cellText, cellValue, tooltip */
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
function element(tag, classes = "", ...children) {
    const made = document.createElement(tag);
    if (classes) made.className = classes;
    made.append(...children);
    return made;
}

/** @param {string} label @param {() => void} act */
function button(label, act) {
    const made = element("button", "", label);
    made.addEventListener("click", act);
    return made;
}

const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/** @param {number} value */
function count(value) {
    return COUNT_FORMAT.format(value);
}

/** @param {number} value @param {string} noun */
function counted(value, noun) {
    return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * To three digits, or to as many as tell apart times that differ by `step`.
 * @param {number} nanoseconds
 */
function duration(nanoseconds, step = 0) {
    const power = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds || 1) / 3)));
    const unit = 1000 ** power;
    const value = nanoseconds / unit;
    const decimals = step ? Math.ceil(Math.log10(unit / step) - 1e-9) : 2 - Math.log10(value || 1);
    return value.toFixed(power ? Math.max(0, Math.ceil(decimals)) : 0) +
        ["ns", "us", "ms", "s"][power];
}

/** @param {number} share */
function percent(share) {
    return `${(100 * share).toFixed(share < 0.9995 ? 1 : 0)}%`;
}

/** @param {Cell} cell */
function cellText(cell) {
    if (typeof cell === "string") return cell;
    return /^\d+$/.test(cell[0]) && Number.isSafeInteger(cell[1]) ? count(cell[1]) : cell[0];
}

/** @param {Cell} cell */
function cellValue(cell) {
    return typeof cell === "string" ? 0 : cell[1];
}

const tooltip = {
    box: element("div", "tooltip"),

    /** @param {MouseEvent} event @param {string} code @param {string[]} lines */
    show(event, code, ...lines) {
        const margin = 14;
        const box = this.box;
        box.replaceChildren(element("code", "", code), ...lines.map(t => element("p", "", t)));
        document.body.append(box);
        const below = event.clientY + margin + box.offsetHeight < innerHeight;
        const room = document.documentElement.clientWidth - box.offsetWidth - margin;
        box.style.left = `${Math.max(0, Math.min(event.clientX + margin, room))}px`;
        box.style.top = `${event.clientY + (below ? margin : -margin - box.offsetHeight)}px`;
    },

    hide() {
        this.box.remove();
    },
};
