// Elements, figures and the tooltip. Text reaches the document only as text nodes.
/* exported element, button, searchBox, matcher, count, counted, duration, percent */
/* exported cellText, cellValue, findFact, tooltip, readout, tell */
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

/** @param {string} label @param {() => void} act */
function searchBox(label, act) {
    const made = element("input");
    made.type = "search";
    made.placeholder = label;
    made.setAttribute("aria-label", label);
    made.addEventListener("input", act);
    return made;
}

/**
 * A test for text that has what was typed, whatever its case and the spaces around it.
 * @param {string} typed
 */
function matcher(typed) {
    const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/\s+/g, " ");
    const wanted = plain(typed).trim();
    return (/** @type {string} */ text) => plain(text).includes(wanted);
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
    return /^[+-]?\d+$/.test(cell[0]) ? cell[0].replace(/\B(?=(\d{3})+$)/g, ",") : cell[0];
}

/** @param {Cell} cell */
function cellValue(cell) {
    return typeof cell === "string" ? 0 : cell[1];
}

/** @param {Run} run @param {string} type @param {string} key */
function findFact(run, type, key) {
    const sheet = run.sheets.find(each => each.type === type);
    for (const item of sheet ? sheet.items : [])
        if (item.kind === "fact" && item.key === key) return item.cell;
    return "";
}

/** Says what a tap or a key has picked, as the tooltip does for a mouse. */
function readout() {
    const made = element("div", "readout");
    made.setAttribute("aria-live", "polite");
    return made;
}

/** @param {HTMLElement} box @param {string[]} words a line of code, then any of prose */
function tell(box, words) {
    box.replaceChildren(...words.map((text, i) => element(i ? "p" : "code", "", text)));
}

const tooltip = {
    box: element("div", "tooltip"),

    /** @param {PointerEvent} event @param {string[]} words */
    show(event, words) {
        if (event.pointerType === "touch" || !words.length) return this.hide();
        const margin = 14;
        const box = this.box;
        tell(box, words);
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
