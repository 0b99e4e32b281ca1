// Lays the page out: the answer and the figures, the timeline, the flame graph, each report.
/* global element, button, searchBox, count, duration, percent, cellText, cellValue, findFact */
/* global drawCommands, leadsOfRun, leadsOfComparison, drawLeads */
/* global drawTable, drawFindings, partsOf, Timeline, Flame */
"use strict";

/** @param {number} value */
function bytes(value) {
    const power = Math.floor(Math.log2(value || 1) / 10);
    const scaled = value / 1024 ** power;
    return power ? `${scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0)}` +
        `${"KMGTPE"[power - 1]}iB` : `${value}B`;
}

/** @param {string[][]} tiles */
function drawTiles(tiles) {
    return element("div", "tiles", ...tiles.filter(([, figure]) => figure).map(
        ([label, figure, detail]) => element("div", "tile", element("span", "", label),
            element("b", "", figure), element("span", "", detail))));
}

/** @param {Run} run */
function drawHeadline(run) {
    /** @type {(type: string, key: string) => string} */
    const text = (type, key) => cellText(findFact(run, type, key));
    /** @type {(type: string, ...keys: string[]) => number} */
    const sum = (type, ...keys) =>
        keys.reduce((total, key) => total + cellValue(findFact(run, type, key)), 0);
    const tiles = [
        ["Elapsed", duration(run.elapsed), text("summary", "user_ns") &&
            `${(sum("summary", "user_ns", "system_ns") / 1e9).toFixed(2)}s of CPU`],
        ["Calls", text("summary", "calls"), `${text("summary", "errors")} failed`],
        ["Processes", text("procs", "processes"),
            `${count(run.threads)} thread${run.threads === 1 ? "" : "s"}`],
        ["Page cache hits", run.machine ? text("cache", "hit_percent") : "",
            `of ${text("cache", "read_bytes")} read`],
    ];
    if (text("score", "score")) {
        tiles.push(
            ["Read and written", bytes(sum("score", "read_bytes", "written_bytes")),
                `${bytes(sum("score", "written_bytes"))} written`],
            ["Through sockets", bytes(sum("score", "transmitted_bytes", "received_bytes")),
                `${bytes(sum("score", "transmitted_bytes"))} sent`],
            ["Score", text("score", "score"), "lower is better"]);
    }
    return drawTiles(tiles);
}

/** @param {Run} run @param {Sheet[]} topics */
function drawChanges(run, topics) {
    const [table] = topics.flatMap(topic => topic.name === "The score" ? topic.items : []);
    const score = table && table.kind === "table" ? partsOf(table)[0].rows : [];
    const times = (/** @type {string} */ key) =>
        ["before", "after"].map(side => findFact(run, "compare", `${side}_${key}`));
    const figures = (/** @type {string} */ name) =>
        (score.find(cells => cells[0] === name) || ["", "", ""]).slice(1, 3);
    return drawTiles(Object.entries({
        Elapsed: times("elapsed_ns"), CPU: times("cpu_ns"), Calls: figures("syscalls"),
        Score: figures("score"),
    }).map(([label, [before, after]]) => {
        const ratio = cellValue(after) / cellValue(before);
        if (cellValue(after) === cellValue(before)) return [label, cellText(after), "unchanged"];
        const change = !Number.isFinite(ratio) ? "" : ratio >= 2 ?
            ` (x${ratio.toFixed(1)})` :
            ` (${ratio > 1 ? "+" : "-"}${percent(Math.abs(ratio - 1))})`;
        return [label, cellText(after), `from ${cellText(before)}${change}`];
    }));
}

/**
 * A sheet for each section of the comparison's table, with the score's last.
 * @param {Sheet} sheet @returns {Sheet[]}
 */
function splitTopics(sheet) {
    const topics = sheet.items.flatMap(table => table.kind !== "table" ? [] :
        table.sections.flatMap(({ title, ...section }, i) => !section.count ? [] : {
            type: `compare-${i}`, name: title || "", leftOut: 0,
            items: [{ ...table, sections: table.sections.map(() => section),
                rows: table.rows.filter(row => row[0] === i) }],
        }));
    return topics.sort((a, b) => Number(a.name === "The score") - Number(b.name === "The score"));
}

/** @param {SortableTable[]} tables */
function drawFilter(tables) {
    const input = searchBox("Filter rows", () => tables.forEach(table => {
        table.filter = input.value.trim();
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

/** @param {Sheet} sheet @param {Surroundings} surroundings */
function drawSheet(sheet, surroundings) {
    const section = drawSection(sheet.type, sheet.name);
    const header = section.children[0];
    const facts = element("p", "facts");
    /** @type {SortableTable[]} */
    const tables = [];
    // Words such as "None was found" need the title, which says of what.
    const isEmpty = !sheet.items.some(item => "rows" in item && item.rows.length);
    header.append(facts);
    sheet.items.forEach((item, i) => {
        if (item.kind === "table" && sheet.type === "findings" && item.key === "rows")
            section.append(...drawFindings(item));
        else if (item.kind === "table" || item.kind === "histograms")
            section.append(...drawTable(item, surroundings, tables));
        else if (item.kind === "fact" && item.heading)
            facts.append(element("span", "", `${item.heading} `,
                element("b", "", cellText(item.cell))));
        else if (item.kind === "title" && (i > 0 || isEmpty))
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
    if (tables.some(table => !table.expanded || table.part.rows.length < table.part.count))
        header.append(drawFilter(tables));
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
function drawFlames(run) {
    return run.flames.length ?
        [drawSection("flame", "Flame graph", new Flame(run.flames, run.compares).root)] : [];
}

/**
 * Whether it has waste, or a death that no card has told. SIGPIPE is how pipelines end.
 * @param {Sheet} sheet @param {Card[]} cards
 */
function hasFindings(sheet, cards) {
    const told = ["SIGPIPE", ...cards.map(card => card.life && card.life.signal)];
    return sheet.type === "findings" && sheet.items.some(item => item.kind === "table" &&
        item.rows.some(row => item.key !== "deaths" || !told.includes(cellText(row[2]))));
}

/** @param {Run} run @param {Surroundings} surroundings */
function layOutRun(run, surroundings) {
    const { timeline } = surroundings;
    const leads = leadsOfRun(run);
    const early = run.sheets.filter(sheet => hasFindings(sheet, leads));
    return [
        ...leads.length ?
            [drawSection("first", "Look here first", drawLeads(leads, timeline))] : [],
        drawHeadline(run),
        ...early.map(sheet => drawSheet(sheet, surroundings)),
        ...timeline.all.length ? [drawSection("timeline", "Timeline", timeline.root)] : [],
        ...drawFlames(run),
        ...run.sheets.filter(sheet => !early.includes(sheet))
            .map(sheet => drawSheet(sheet, surroundings)),
    ];
}

/** @param {Run} run @param {Surroundings} surroundings */
function layOutComparison(run, surroundings) {
    const [sheet] = run.sheets;
    const topics = splitTopics(sheet);
    const leads = leadsOfComparison(run, topics);
    const first = drawSheet({ ...sheet, name: "What got worse",
        items: sheet.items.filter(item => item.kind === "line" || item.kind === "note") },
    surroundings);
    first.children[0].after(leads.length ? drawLeads(leads, surroundings.timeline) :
        element("p", "line", "Nothing grew by much."));
    return [first, drawChanges(run, topics), ...drawFlames(run),
        ...topics.map(topic => drawSheet(topic, surroundings))];
}

/** @param {Run} run */
function describeTrace(run) {
    const opening = run.partial ? "Only a part of the run (--keep-last), from" :
        run.machine ? "Measured" : run.attached ? "Attached" : "Launched";
    const origin = `${opening} ${new Date(run.epochMs).toLocaleString()}, with the ${run.engine} ` +
        "engine. ";
    return `${run.compares ? "" : origin}Times are wall time.` +
        (run.filtered ? " Calls are filtered." : "");
}

/** @param {Run} run */
function drawPage(run) {
    const surroundings = { elapsed: run.elapsed, timeline: new Timeline(run) };
    const parts = (run.compares ? layOutComparison : layOutRun)(run, surroundings);
    const sections = parts.filter(part => part.id && part.id !== "first");
    const links = sections.map(section => {
        const link = element("a", "", section.querySelectorAll("h2")[0].textContent || "");
        link.href = `#${section.id}`;
        return link;
    });
    document.title = `${run.program} \u2013 sctrace`;
    document.body.append(
        element("nav", "", element("b", "", "sctrace"), element("div", "", ...links),
            drawThemeSwitch()),
        element("main", "",
            element("header", "", ...drawCommands(run), element("p", "note", describeTrace(run))),
            ...parts));
}

drawPage(JSON.parse(document.querySelectorAll("#data")[0].textContent || ""));
