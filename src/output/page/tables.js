// The tables of reports: sortable rows, histograms and cards.
/* global element, button, count, cellText, cellValue */
/* exported drawTable, drawFindings */
"use strict";

/**
 * @typedef {{title?: string, heading?: string, rows: Cell[][], totals: Cell[][],
 *     details: Map<Cell[], Cell[][]>}} Part
 */

const FIRST_ROWS = 12;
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
    return ["figure", "failures", "percent"].includes(column.look);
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
    cell.style.paddingLeft = `calc(10px + ${text.length - text.trimStart().length}ch)`;
    return cell;
}

/** @param {Column} column @param {Cell} cell */
function drawCell(column, cell) {
    const isName = /^(p|t|pp)id$/.test(column.key || "");
    const text = isName && typeof cell !== "string" ? cell[0] : cellText(cell);
    if (column.look === "path" && text.startsWith(" ")) return drawBranch(text);
    if (!isFigure(column)) return element("td", column.look, text);
    if (column.look === "percent" && text && column.heading !== "fast")
        return element("td", "percent", bar(0, cellValue(cell) / 100), element("span", "", text));
    if (!cellValue(cell)) return element("td", "figure zero", "\u2013");
    return element("td", column.look === "failures" ? "failures" : "figure", text);
}

class SortableTable {
    /** @param {Column[]} columns @param {Part} part @param {number} elapsed */
    constructor(columns, part, elapsed) {
        this.columns = columns;
        this.part = part;
        this.elapsed = elapsed;
        this.start = columns.findIndex(column => column.key === "start_ns");
        this.wall = columns.findIndex(column => column.key === "wall_ns");
        // A column without a heading is a bar drawn in characters.
        this.shown = [...columns.keys()].filter(
            i => columns[i].heading && columns[i].look !== "remark");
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
        this.draw();
    }

    hasSpans() {
        return this.start >= 0 && this.wall >= 0;
    }

    /** @param {number} index */
    drawHeading(index) {
        const column = this.columns[index];
        const label = (index === 0 && this.part.heading) || column.heading;
        return element("th", isFigure(column) ? "figure" : column.look,
            button(label, () => this.sortBy(index)));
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

    /** @param {Cell} a @param {Cell} b */
    compare(a, b) {
        if (isFigure(this.columns[this.sorted])) return cellValue(a) - cellValue(b);
        return cellText(a).trim().localeCompare(cellText(b).trim());
    }

    /** @param {Cell[]} cells @param {string} classes */
    drawRow(cells, classes) {
        const row = element("tr", classes,
            ...this.shown.map(i => drawCell(this.columns[i], cells[i])));
        if (this.hasSpans()) {
            const [start, wall] = [this.start, this.wall].map(i => cellValue(cells[i]));
            row.append(element("td", "span", bar(start / this.elapsed, wall / this.elapsed)));
        }
        this.body.append(row);
        this.columns.forEach((column, i) => {
            if (column.look !== "remark" || !cells[i]) return;
            const remark = element("td", "remark", cellText(cells[i]));
            remark.colSpan = row.cells.length;
            this.body.append(element("tr", "continued", remark));
        });
    }

    draw() {
        const rows = this.part.rows.filter(
            cells => cells.some(cell => cellText(cell).toLowerCase().includes(this.filter)));
        if (this.direction)
            rows.sort((a, b) => this.direction * this.compare(a[this.sorted], b[this.sorted]));
        const shown = this.expanded ? rows : rows.slice(0, FIRST_ROWS);
        this.body.replaceChildren();
        for (const cells of shown) {
            this.drawRow(cells, "");
            for (const detail of this.part.details.get(cells) || [])
                this.drawRow(detail, "detail");
        }
        if (!this.filter) this.part.totals.forEach(cells => this.drawRow(cells, "total"));
        this.footer.replaceChildren();
        if (shown.length === rows.length) return;
        this.footer.append(button(`Show all ${count(rows.length)} rows`, () => {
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
 * @param {Table} table @param {number} elapsed @param {SortableTable[]} sortables
 * @returns {HTMLElement[]}
 */
function drawTable(table, elapsed, sortables) {
    const parts = table.columns.length ? partsOf(table) : [];
    if (table.columns.slice(0, 2).map(column => column.heading).join() === "from,below")
        return [element("div", "histograms", ...parts.map(drawHistogram))];
    return parts.flatMap(part => {
        const sortable = new SortableTable(table.columns, part, elapsed);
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
    const cards = table.rows.map(([, , ...cells]) => {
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
        more.append(button(`Show all ${count(cards.length)} findings`, () => {
            list.append(...cards);
            more.remove();
        }));
    }
    return [list, more];
}
