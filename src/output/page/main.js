// Lays the page out: headline figures and findings, the timeline, the flame graph, each report.
/* global element, button, count, duration, cellText, cellValue */
/* global drawTable, drawFindings, Timeline, Flame */
"use strict";

/** @param {Run} run @param {string} type @param {string} key */
function findFact(run, type, key) {
    const sheet = run.sheets.find(each => each.type === type);
    for (const item of sheet ? sheet.items : [])
        if (item.kind === "fact" && item.key === key) return item.cell;
    return "";
}

/** @param {number} value */
function bytes(value) {
    const power = Math.floor(Math.log2(value || 1) / 10);
    const scaled = value / 1024 ** power;
    return power ? `${scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0)}` +
        `${"KMGTPE"[power - 1]}iB` : `${value}B`;
}

/** @param {Run} run */
function drawHeadline(run) {
    /** @type {(type: string, key: string) => string} */
    const text = (type, key) => cellText(findFact(run, type, key));
    /** @type {(type: string, ...keys: string[]) => number} */
    const sum = (type, ...keys) =>
        keys.reduce((total, key) => total + cellValue(findFact(run, type, key)), 0);
    const tiles = [
        ["Elapsed", duration(run.elapsed),
            `${(sum("summary", "user_ns", "system_ns") / 1e9).toFixed(2)}s of CPU`],
        ["Calls", text("summary", "calls"), `${text("summary", "errors")} failed`],
        ["Processes", text("procs", "processes"),
            `${count(run.threads)} thread${run.threads === 1 ? "" : "s"}`],
    ];
    if (text("score", "score")) {
        tiles.push(
            ["Read and written", bytes(sum("score", "read_bytes", "written_bytes")),
                `${bytes(sum("score", "written_bytes"))} written`],
            ["Through sockets", bytes(sum("score", "transmitted_bytes", "received_bytes")),
                `${bytes(sum("score", "transmitted_bytes"))} sent`],
            ["Score", text("score", "score"), "lower is better"]);
    }
    return element("div", "tiles", ...tiles.map(([label, figure, detail]) => element("div", "tile",
        element("span", "", label), element("b", "", figure), element("span", "", detail))));
}

/** @param {SortableTable[]} tables */
function drawFilter(tables) {
    const input = element("input");
    input.type = "search";
    input.placeholder = "Filter rows";
    input.addEventListener("input", () => tables.forEach(table => {
        table.filter = input.value.toLowerCase();
        table.draw();
    }));
    return input;
}

/** @param {string} id @param {string} name @param {HTMLElement[]} content */
function drawSection(id, name, ...content) {
    const section = element("section", "", element("header", "", element("h2", "", name)));
    section.id = id;
    section.append(...content);
    return section;
}

/** @param {Run} run @param {Sheet} sheet */
function drawSheet(run, sheet) {
    const section = drawSection(sheet.type, sheet.name);
    const header = section.children[0];
    const facts = element("p", "facts");
    /** @type {SortableTable[]} */
    const tables = [];
    header.append(facts);
    sheet.items.forEach((item, i) => {
        if (item.kind === "table" && sheet.type === "findings")
            section.append(...drawFindings(item));
        else if (item.kind === "table")
            section.append(...drawTable(item, run.elapsed, tables));
        else if (item.kind === "fact" && item.heading)
            facts.append(element("span", "", `${item.heading} `,
                element("b", "", cellText(item.cell))));
        else if (item.kind === "title" && i > 0)
            section.append(element("h3", "", item.text));
        else if (item.kind === "note")
            section.append(element("p", "note", `Note: ${item.text}`));
        else if (item.kind === "line")
            section.append(element("p", "line", item.text));
    });
    if (sheet.leftOut) {
        section.append(element("p", "note",
            `Note: to keep the page small, ${count(sheet.leftOut)} rows are left out.`));
    }
    if (tables.some(table => !table.expanded)) header.append(drawFilter(tables));
    return section;
}

function drawThemeSwitch() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const root = document.documentElement;
    const toggle = button("", () => choose(root.dataset.theme !== "dark"));
    /** @param {boolean} dark */
    function choose(dark) {
        root.dataset.theme = dark ? "dark" : "light";
        toggle.textContent = dark ? "Light" : "Dark";
        document.dispatchEvent(new Event("themechange"));
    }
    system.addEventListener("change", () => choose(system.matches));
    choose(system.matches);
    return toggle;
}

/** @param {Run} run */
function drawPage(run) {
    const sheets = run.sheets.map(sheet => drawSheet(run, sheet));
    const sections = [
        ...sheets.filter(section => section.id === "findings"),
        drawSection("timeline", "Timeline", new Timeline(run.timeline, run.elapsed).root),
        ...run.flames.length ?
            [drawSection("flame", "Flame graph", new Flame(run.flames).root)] : [],
        ...sheets.filter(section => section.id !== "findings"),
    ];
    const links = sections.map(section => {
        const link = element("a", "", section.querySelectorAll("h2")[0].textContent || "");
        link.href = `#${section.id}`;
        return link;
    });
    const when = new Date(run.epochMs).toLocaleString();
    const opening = run.partial ? "Only a part of the run (--keep-last), from" :
        run.attached ? "Attached" : "Launched";
    document.title = `${run.program} \u2013 sctrace`;
    document.body.append(
        element("nav", "", element("b", "", "sctrace"), element("div", "", ...links),
            drawThemeSwitch()),
        element("main", "",
            element("header", "", element("h1", "", run.program), element("p", "facts",
                `${opening} ${when}, with the ${run.engine} ` +
                `engine. Times are wall time.${run.filtered ? " Calls are filtered." : ""}`)),
            drawHeadline(run), ...sections));
}

drawPage(JSON.parse(document.querySelectorAll("#data")[0].textContent || ""));
