// The first screen: what was run, how it ended, and what to look at first.
/* global element, count, counted, duration, percent, cellText, cellValue, findFact, partsOf */
/* exported drawCommands, leadsOfRun, leadsOfComparison, drawLeads */
"use strict";

/**
 * @typedef {{label: string, section: string, subject: string, lines: string[], weight: number,
 *     grave?: boolean, life?: Life, lane?: Lane}} Card
 * @typedef {(time: number) => string} Share
 */

const MOST_LEADS = 6;
const NOTABLE_SHARE = 0.05;
const NOTABLE_TIME = 1e7;
const NOTABLE_CPU = 5e7; // several ticks
const CHILD_WAITS = ["wait4", "waitid", "waitpid", "vfork", "clone", "clone3"];

/** @param {Life} life */
function endingOf(life) {
    if (life.signal) return `Killed by ${life.signal} (${life.meaning})`;
    return life.status === undefined ? "Still running when the trace ended" :
        `Exited with ${life.status}`;
}

/** @param {Run} run */
function drawCommands(run) {
    if (run.machine) return [element("h1", "command", "The whole machine")];
    const { roots, rootCount } = run.outcome;
    const commands = [...roots].sort((a, b) => a.run - b.run).flatMap((life, i) => {
        const side = run.compares ? ["before", "after"][life.run] : "";
        const ending = element("p", life.signal || life.status ? "ending failed" : "ending",
            endingOf(life));
        if ((life.signal || life.status !== undefined) && !run.attached && !run.partial)
            ending.append(` after ${duration(life.end - life.start)}`);
        if (run.attached) ending.prepend(`Process ${life.pid}: `);
        const line = element(i ? "p" : "h1", "command", life.launched || life.command || life.name);
        line.title = line.textContent || "";
        if (side) ending.prepend(element("b", "", side), ` ${findFact(run, "compare", side)}: `);
        return [line, ending];
    });
    if (!roots.length) commands.push(element("h1", "command", run.program));
    if (rootCount > roots.length)
        commands.push(element("p", "note", `And ${count(rootCount - roots.length)} more.`));
    return commands;
}

/** @param {Life} life @returns {Card} */
function cardOfEnding(life) {
    const thread = life.thread && life.thread !== life.name ? `, in thread ${life.thread}` : "";
    const lines = [`${endingOf(life)}${thread}: process ${life.pid}, at ${duration(life.end)}.`];
    if (life.stack) lines.push(`In ${life.stack.join(" \u2190 ")}`);
    lines.push(`${life.cause || ""}${life.thread && !life.stack ?
        " Trace with -k to see where it was." : ""}`.trim());
    return { label: life.signal ? "Killed" : "Failed", section: "timeline", life, lines,
        subject: life.command || life.name, weight: Infinity, grave: true };
}

/** @param {Outcome} outcome */
function cardsOfEndings({ roots, crashes, crashCount }) {
    const lives = [...crashes, ...roots.flatMap(root => root.signal ? root : root.culprit || [])];
    const cards = lives
        .filter((life, i) => i === lives.findIndex(
            other => other.pid === life.pid && other.start === life.start))
        .map(cardOfEnding);
    if (crashCount > crashes.length)
        cards[crashes.length - 1].lines.push(`${count(crashCount - crashes.length)} more crashed.`);
    return cards;
}

/** @param {Lead} lead @param {Share} share @returns {Card} */
function cardOfChild({ section, rows: [row, parent], ...path }, share) {
    const { own = 0, together = 0, count: steps = 1, program } = path;
    const lines = [`It held the run up for ${share(own)}, and used ` +
        `${duration(cellValue(row.cpu_ns))} of CPU.`];
    if (together > 1.1 * own) {
        lines.unshift(`${count(steps)} runs of ${program} held the run up for ${share(together)}.`);
        lines[1] = `This is the longest, at ${duration(own)}.`;
    }
    return { label: "Child", section, subject: cellText(row.command).trim(), weight: together,
        lines: [...lines, `Started by ${cellText(parent.command).trim()}`] };
}

/**
 * A wait or a call is mostly the symptom of something else, so it weighs less than its time.
 * @param {Lead} lead @param {LeadRow} row @param {Share} share @param {number} elapsed
 * @returns {[label: string, subject: string, weight: number, ...lines: string[]] | undefined}
 */
function wordLead({ kind }, row, share, elapsed) {
    const text = (/** @type {string} */ key) => cellText(row[key] || "");
    const value = (/** @type {string} */ key) => cellValue(row[key] || "");
    const [time, calls] = [value("total_ns"), counted(value("calls"), "call")];
    switch (kind) {
    case "lock":
        return ["Lock", `${text("kind")} ${text("lock")}`, time,
            `${counted(value("waits"), "wait")} for it took ${share(time)}.`,
            text("caller") ? `Chiefly in ${text("caller")}` +
                (text("releaser") && `, until ${text("releaser")} releases it`) :
                "Trace with --locks for its name, and who holds it."];
    case "file":
        return ["File", text("file"), value("time"), `Its ${text("part")} took ` +
            `${share(value("time"))}: ${calls}${value("bytes") ? `, ${text("bytes")}` : ""}.`];
    case "peer":
        return ["Peer", text("peer"), value("wait_ns"),
            `Waiting for it took ${share(value("wait_ns"))}.`];
    case "stall":
        return ["Stall", text("caller") || text("thread"), value("duration_ns"),
            `The event loop of ${text("thread")} stood still for ${share(value("duration_ns"))}.`];
    case "sampled":
        return ["Function", text("symbol"), Math.max(value("percent") / 100, 0.5) * elapsed,
            `It has ${text("percent")} of the profile${text("call") && `, in ${text("call")}`}.`,
            text("object")];
    case "timed":
        return ["Function", text("symbol"), value("self_ns"),
            `It took ${share(value("self_ns"))}, in ${calls}.`, text("object")];
    case "counted":
        return ["Function", text("symbol"), elapsed / 2,
            `It was called most: ${counted(value("calls"), "time")}.`, text("object")];
    case "frequent":
        return ["Call", text("name"), elapsed / 4,
            `It was made most: ${counted(value("calls"), "time")}, which took ${duration(time)}.`];
    case "disk":
        return ["Disk", `${text("name")} ${text("operation")}`, Math.max(time, elapsed / 8),
            `${counted(value("calls"), "request")} took ${share(time)}.`,
            `The slowest took ${text("max_ns")}.`];
    case "wait":
    case "work":
        return [kind === "wait" ? "Wait" : "Call", text("name"), Math.min(time, elapsed) / 2,
            `${calls} took ${share(time)}.`,
            text("name") === "futex" ? "Trace with --locks to tell locks from idle threads." : ""];
    }
}

/**
 * Whether the row only repeats what a card has said.
 * @param {Lead} lead @param {LeadRow} row @param {Card[]} cards
 */
function isExplained({ kind }, row, cards) {
    const has = (/** @type {string} */ label) => cards.some(card => card.label === label);
    const name = cellText(row.name || row.file || "");
    if (kind === "counted") return has("Function");
    if (kind === "file") return has("Child") && name.startsWith("pipe:");
    if (CHILD_WAITS.includes(name)) return has("Child");
    if (/^(p?(read|write)(v|64|v2)?|f(data)?sync)$/.test(name)) return has("File") || has("Child");
    return /^(futex|flock|fcntl)/.test(name) && cards.some(card => card.section === "locks");
}

/** @param {Run} run @returns {Card[]} */
function cardsOfBusiest({ timeline: { lanes, lostLanes }, elapsed }) {
    const calls = lanes.map(() => 0);
    for (const { leader, stretches } of lanes)
        calls[leader] += stretches.reduce((sum, stretch) => sum + stretch[3], 0);
    const [most, all] = [Math.max(...calls), calls.reduce((sum, each) => sum + each, 0)];
    if (!all || lostLanes) return [];
    const leader = calls.indexOf(most);
    const { pid, name } = lanes[leader];
    return [{ label: "Process", section: "timeline", subject: name, weight: elapsed / 3,
        lane: lanes.find(lane => lane.leader === leader && lane.stretches.length),
        lines: [`Process ${pid} made the most calls: ${count(most)} of ${count(all)}.`] }];
}

/** @param {Run} run */
function leadsOfRun(run) {
    const { elapsed } = run;
    /** @type {Share} */
    const share = time => time > elapsed ?
        `${duration(time)} in all, in a run of ${duration(elapsed)}` :
        `${duration(time)}, ${percent(time / elapsed)} of the run`;
    // Most of a machine's time in calls is that of idle processes.
    const order = run.machine ? ["disk", "sampled", "counted", "frequent"] :
        ["child", "lock", "file", "peer", "stall", "sampled", "timed", "counted", "wait", "work"];
    const least = run.machine ? 0 : Math.max(NOTABLE_SHARE * elapsed, NOTABLE_TIME);
    const cards = run.machine ? cardsOfBusiest(run) : cardsOfEndings(run.outcome);
    for (const lead of order.flatMap(kind => run.leads.filter(each => each.kind === kind))) {
        const row = lead.rows.find(each => !isExplained(lead, each, cards));
        const words = row && wordLead(lead, row, share, elapsed);
        const card = lead.kind === "child" ? cardOfChild(lead, share) : row && words && {
            label: words[0], subject: words[1], weight: words[2], section: lead.section,
            lines: [...words.slice(3).map(String), cellText(row.owner)] };
        if (!card || card.weight < least) continue;
        // With --locks, it has been told already.
        if (run.namesLocks) card.lines = card.lines.filter(line => !line.includes(" --locks "));
        cards.push(card);
    }
    const computed = run.machine ? 0 : cellValue(findFact(run, "summary", "user_ns"));
    if (computed > elapsed / 2 && !cards.some(card => /Child|Function/.test(card.label))) {
        cards.push({ label: "CPU", section: "timeline", subject: run.program, weight: computed,
            lines: [`Its own code ran for ${duration(computed)}, in a run of ${duration(elapsed)}.`,
                "Trace with --profile to see which functions."] });
    }
    return cards.sort((a, b) => Math.sign(b.weight - a.weight) || 0).slice(0, MOST_LEADS);
}

/** The worst row of each table but the score's, whose figures are in the tiles.
 * @param {Run} run @param {Sheet[]} topics */
function leadsOfComparison(run, topics) {
    /** @type {Card[]} */
    const cards = cardsOfEndings(run.outcome).filter(card => card.life && card.life.run)
        .map(card => ({ ...card, section: "", life: undefined,
            lines: [endingOf(/** @type {Life} */ (card.life)), ...card.lines.slice(1)] }));
    for (const { type, name, items: [table] } of topics) {
        const rows = table.kind === "table" && name !== "The score" ? partsOf(table)[0].rows : [];
        const row = rows.find(cells => cells[5] && !CHILD_WAITS.includes(cellText(cells[0])));
        if (!row) continue;
        const [subject, before, after, , ratio] = row.map(cellText);
        cards.push({ label: name, section: type, subject, weight: 0, grave: row[5] === "over",
            lines: [before ? `From ${before} to ${after} (${ratio === "points" ?
                `${cellText(row[3])} points` : ratio}).` : `From none to ${after}.`] });
    }
    // No table shows code that has all become slower alike.
    const [before, after] = ["before", "after"].map(
        side => findFact(run, "compare", `${side}_cpu_ns`));
    if (cellValue(after) - cellValue(before) >= Math.max(cellValue(before) / 2, NOTABLE_CPU)) {
        cards.push({ label: "CPU time", section: run.flames.length ? "flame" : "", weight: 0,
            subject: run.program, lines: [`From ${cellText(before)} to ${cellText(after)}.`,
                run.flames.some(flame => flame.measure === "cpu") ? "" :
                    "Record both with --profile -k to see which functions."] });
    }
    return cards;
}

/** @param {Card[]} cards @param {Timeline} timeline */
function drawLeads(cards, timeline) {
    return element("div", "leads", ...cards.map(card => {
        const subject = element("code", "", card.subject);
        const link = element("a", card.grave ? "lead grave" : "lead",
            element("b", "", card.label), subject,
            ...card.lines.filter(line => line).map(line => element("p", "", line)));
        subject.title = card.subject;
        if (card.section) link.href = `#${card.section}`;
        if (card.life) timeline.link(link, card.life.pid, card.life.start);
        if (card.lane) timeline.link(link, card.lane.tid, card.lane.start);
        return link;
    }));
}
