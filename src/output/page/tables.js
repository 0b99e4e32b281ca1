// The tables of reports: sortable rows, histograms and cards.
/* global element, button, matcher, count, cellText, cellValue */
/* exported drawTable, drawFindings, partsOf */
"use strict";

/**
 * @typedef {Section & {rows: Cell[][], totals: Cell[][], details: Map<Cell[], Cell[][]>}} Part
 * @typedef {{elapsed: number, timeline: Timeline}} Surroundings
 */

const FIRST_ROWS = 12;
const MOST_ACROSS = 6; // of the cells on one line of a narrow screen
const ROW_TOTAL = 1;
const ROW_DETAIL = 2;

/** @param {Table} table @returns {Part[]} */
function partsOf(table) {
    /** @type {Part[]} */
    const parts = table.sections.map(
        section => ({ ...section, rows: [], totals: [], details: new Map() }));
    for (const [section, kind, ...cells] of table.rows) {
        const { rows, totals, details } = parts[section];
        const above = rows[rows.length - 1];
        if (kind === ROW_DETAIL) details.set(above, [...details.get(above) || [], cells]);
        else (kind === ROW_TOTAL ? totals : rows).push(cells);
    }
    return parts.filter(part => part.rows.length + part.totals.length);
}

/** @param {Column} column */
function isFigure(column) {
    return ["figure", "failures", "percent", "id"].includes(column.look);
}

/** @param {number} from @param {number} share */
function bar(from, share) {
    const fill = element("i");
    fill.style.left = `${100 * from}%`;
    fill.style.width = `${100 * Math.min(share, 1 - from)}%`;
    return element("span", "bar", fill);
}

/**
 * A line of a tree keeps its indentation when it wraps.
 * @param {string} text
 */
function drawBranch(text) {
    const cell = element("td", "path", text.trimStart());
    cell.style.setProperty("--indent", `${text.length - text.trimStart().length}ch`);
    return cell;
}

/** As the report gave it: an id has no commas.
 * @param {Cell} cell */
function rawText(cell) {
    return typeof cell === "string" ? cell : cell[0];
}

/** @param {Column} column @param {Cell} cell @param {boolean} indents */
function drawCell(column, cell, indents) {
    const text = column.look === "id" ? rawText(cell) : cellText(cell);
    if (column.look === "path") return drawBranch(indents ? text : text.trimStart());
    if (!isFigure(column)) return element("td", column.look, text);
    if (column.look === "percent" && text && column.heading !== "fast")
        return element("td", "percent", bar(0, cellValue(cell) / 100), element("span", "", text));
    if (!text || (typeof cell !== "string" && !cell[1]))
        return element("td", "figure zero", "\u2013");
    return element("td", column.look === "failures" ? "failures" : "figure", text);
}

class SortableTable {
    /** @param {Column[]} columns @param {Part} part @param {Surroundings} surroundings */
    constructor(columns, part, surroundings) {
        this.columns = columns;
        this.part = part;
        this.surroundings = surroundings;
        this.start = columns.findIndex(column => column.key === "start_ns");
        this.wall = columns.findIndex(column => column.key === "wall_ns");
        this.verdict = columns.findIndex(column => column.key === "verdict");
        // A column without a heading is a bar drawn in characters.
        this.shown = [...columns.keys()].filter(
            i => columns[i].heading && columns[i].look !== "remark");
        // On a narrow screen, these have a line of their own above the figures.
        this.names = this.shown.filter(i => columns[i].look === "path");
        if (!this.names.length)
            this.names = this.shown.filter(i => columns[i].look === "text").slice(0, 1);
        this.sorted = -1;
        this.direction = 0;
        this.filter = "";
        this.expanded = part.rows.length <= FIRST_ROWS + 3;
        this.headings = this.shown.map(i => this.drawHeading(i));
        this.body = element("tbody");
        this.footer = element("div", "more");
        const head = element("tr", "", ...this.headings);
        if (this.hasSpans()) head.append(element("th", "span"));
        const table = element("table", "", element("thead", "", head), this.body);
        const isWide = this.shown.length > 3 || columns.some(column => column.look === "path");
        this.root = element("div", isWide ? "table" : "table narrow", table, this.footer);
        const others = this.shown.length - this.names.length;
        this.root.style.setProperty("--across",
            `${Math.ceil(others / Math.ceil(others / MOST_ACROSS)) || 1}`);
        this.draw();
    }

    hasSpans() {
        return this.start >= 0 && this.wall >= 0;
    }

    /** @param {number} index */
    drawHeading(index) {
        const column = this.columns[index];
        const label = (index === 0 && this.part.heading) || column.heading;
        const heading = element("th", isFigure(column) ? "figure" : column.look,
            column.sorts ? button(label, () => this.sortBy(index)) : label);
        heading.classList.toggle("name", this.names.includes(index));
        return heading;
    }

    /** Each click goes on: the natural direction, the other, the report's own order.
     * @param {number} index */
    sortBy(index) {
        const natural = isFigure(this.columns[index]) ? -1 : 1;
        if (index !== this.sorted || !this.direction) this.direction = natural;
        else this.direction = this.direction === natural ? -natural : 0;
        this.sorted = index;
        this.headings.forEach((heading, place) => {
            if (this.shown[place] !== index || !this.direction)
                heading.removeAttribute("aria-sort");
            else
                heading.setAttribute("aria-sort", this.direction < 0 ? "descending" : "ascending");
        });
        this.draw();
    }

    /** Text goes by its codes, as it did when page_rows.c chose the rows.
     * @param {Cell} a @param {Cell} b */
    compare(a, b) {
        if (isFigure(this.columns[this.sorted])) return cellValue(a) - cellValue(b);
        const [first, second] = [a, b].map(cell => cellText(cell).trimStart());
        return Number(first > second) - Number(first < second);
    }

    /** @param {Cell[]} cells @param {number} index @param {boolean} indents */
    drawCell(cells, index, indents) {
        const cell = drawCell(this.columns[index], cells[index], indents);
        cell.classList.toggle("name", this.names.includes(index));
        if (this.columns[index].look !== "id") return cell;
        const link = element("a", "", rawText(cells[index]));
        link.title = "Show on the timeline";
        if (this.surroundings.timeline.link(link, cellValue(cells[index]),
            cellValue(cells[this.start] || "")))
            cell.replaceChildren(link);
        return cell;
    }

    /** @param {Cell[]} cells @param {string} classes */
    drawRow(cells, classes) {
        // Out of its order, or with gaps, a tree would give rows the wrong parents.
        const indents = classes === "detail" || (!this.direction && !this.filter);
        const row = element("tr", cells[this.verdict] ? "worse" : classes,
            ...this.shown.map(i => this.drawCell(cells, i, indents)));
        if (this.hasSpans()) {
            const [start, wall] = [this.start, this.wall].map(
                i => cellValue(cells[i]) / this.surroundings.elapsed);
            row.append(element("td", "span", bar(start, wall)));
        }
        this.body.append(row);
        this.columns.forEach((column, i) => {
            if (column.look !== "remark" || !cells[i]) return;
            const remark = element("td", "remark", cellText(cells[i]));
            remark.colSpan = row.cells.length;
            this.body.append(element("tr", "continued", remark));
        });
    }

    /** A figure matches with its commas and without. */
    findRows() {
        const { rows, details } = this.part;
        const matches = matcher(this.filter);
        const has = (/** @type {Cell[]} */ cells) =>
            matches(cells.map(cellText).join(" ")) || matches(cells.map(rawText).join(" "));
        return rows.filter(cells => !this.filter || has(cells) ||
            (details.get(cells) || []).some(has));
    }

    /** @param {number} found */
    remark(found) {
        const { rows, count: all, kept } = this.part;
        const unseen = all - rows.length;
        if (!this.filter) {
            return unseen ? `This page has the first ${count(kept)} of ${count(all)} rows in ` +
                "each order. --rows all keeps the rest." : "";
        }
        return (found ? "" : "No row matches. ") + (unseen ? "The filter sees only " +
            `${count(rows.length)} of ${count(all)} rows. --rows all keeps the rest.` : "");
    }

    draw() {
        const rows = this.findRows();
        if (this.direction)
            rows.sort((a, b) => this.direction * this.compare(a[this.sorted], b[this.sorted]));
        // Further on, rows that were left out would belong among these.
        if (!this.filter && this.part.rows.length < this.part.count) rows.length = this.part.kept;
        const shown = this.expanded ? rows : rows.slice(0, FIRST_ROWS);
        this.body.replaceChildren();
        for (const cells of shown) {
            this.drawRow(cells, "");
            for (const detail of this.part.details.get(cells) || [])
                this.drawRow(detail, "detail");
        }
        if (!this.filter) this.part.totals.forEach(cells => this.drawRow(cells, "total"));
        const remark = this.remark(rows.length).trim();
        this.footer.replaceChildren(...remark ? [element("p", "note", remark)] : []);
        if (shown.length === rows.length) return;
        const isAll = this.filter || rows.length === this.part.count;
        this.footer.prepend(button(`Show ${isAll ? "all " : ""}${count(rows.length)} rows`, () => {
            this.expanded = true;
            this.draw();
        }));
    }
}

/**
 * The rows are from, below, calls and share.
 * @param {Part} part
 */
function drawHistogram(part) {
    const fullest = Math.max(...part.rows.map(row => cellValue(row[2])));
    const [name, ...figures] = (part.title || "").split(": ");
    const rows = part.rows.map(([from, below, calls]) => element("div", "bucket",
        element("span", "", `${cellText(from)} \u2013 ${cellText(below)}`),
        cellValue(calls) ? bar(0, cellValue(calls) / fullest) : element("span"),
        element("span", "", cellText(calls))));
    return element("figure", "histogram",
        element("figcaption", "", element("b", "", name), figures.join(": ")), ...rows);
}

/**
 * Sortable tables are also added to `sortables`, for the section's filter.
 * @param {Table} table @param {Surroundings} surroundings @param {SortableTable[]} sortables
 * @returns {HTMLElement[]}
 */
function drawTable(table, surroundings, sortables) {
    const parts = partsOf(table);
    if (table.kind === "histograms")
        return [element("div", "histograms", ...parts.map(drawHistogram))];
    return parts.flatMap(part => {
        const sortable = new SortableTable(table.columns, part, surroundings);
        sortables.push(sortable);
        return part.title ? [element("h3", "", part.title), sortable.root] : [sortable.root];
    });
}

/**
 * One card for each row.
 * @param {Table} table
 */
function drawFindings(table) {
    const first = 4;
    const parts = partsOf(table);
    const all = parts.reduce((sum, part) => sum + part.count, 0);
    const cards = parts.flatMap(part => part.rows.slice(0, part.kept)).map(cells => {
        const head = element("header");
        const card = element("article", "finding", head);
        table.columns.forEach((column, i) => {
            const text = cellText(cells[i]);
            if (!text || column.key === "count") return;
            if (column.look === "remark") card.append(element("p", "", text));
            else head.append(element(column.key === "rule" ? "b" : "code", "", text));
        });
        return card;
    });
    const list = element("div", "findings", ...cards.slice(0, first));
    const more = element("div", "more");
    if (cards.length > first) {
        more.append(button(cards.length < all ? `Show ${count(cards.length)} of ${count(all)}` :
            `Show all ${count(all)} findings`, () => {
            list.append(...cards);
            more.remove();
        }));
    }
    return [list, more];
}
