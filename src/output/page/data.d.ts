// What sctrace puts in the page. Times are nanoseconds from the start of the trace.

interface Run {
    program: string;
    engine: string;
    attached: boolean;
    machine: boolean; // of --all-cpus, with no outcome
    compares: boolean; // two runs, with one sheet and no lanes
    namesLocks: boolean;
    filtered: boolean;
    partial: boolean;
    epochMs: number;
    elapsed: number;
    threads: number;
    sheets: Sheet[];
    leads: Lead[];
    outcome: Outcome;
    timeline: TimelineData;
    flames: FlameData[];
}

// A process. With neither a status nor a signal, it was still running.
interface Life {
    run: number;
    pid: number;
    start: number;
    end: number;
    name: string;
    command?: string;
    launched?: string; // a root's first command line
    status?: number;
    signal?: string;
    meaning?: string;
    cause?: string;
    thread?: string; // this and the next are known if the signal was seen on its way
    stack?: string[];
    culprit?: Life; // the descendant whose failure its own followed
}

interface Outcome {
    roots: Life[];
    rootCount: number;
    crashes: Life[];
    crashCount: number;
}

// Cells by their column's key, or else its heading. `part` is the heading of the row's section,
// and `owner` its title.
type LeadRow = Record<string, Cell>;

// The heaviest rows of a table. For a child, they are its own and its parent's.
interface Lead {
    kind: string;
    section: string;
    rows: LeadRow[];
    // Of a child: its time on the critical path, and that of all the runs of its program.
    program?: string;
    own?: number;
    together?: number;
    count?: number;
}

interface Sheet {
    type: string;
    name: string;
    items: (Words | Fact | Table)[];
    leftOut: number;
}

interface Words {
    kind: "title" | "line" | "note";
    text: string;
}

interface Fact {
    kind: "fact";
    key?: string;
    heading?: string;
    cell: Cell;
}

type Cell = string | [text: string, value: number];

interface Column {
    key?: string;
    heading: string;
    look: "text" | "path" | "remark" | "figure" | "failures" | "percent" | "id";
    sorts: boolean;
}

interface Table {
    kind: "table" | "histograms";
    key?: string;
    columns: Column[];
    // A row is of data (0), a total (1), or a detail of the row of data above it (2).
    rows: [section: number, kind: number, ...cells: Cell[]][];
    sections: Section[];
}

interface Section {
    title?: string;
    heading?: string;
    count: number; // of the report's rows of data
    kept: number; // the page has at least that many of the first ones, in every order
}

type Stretch = [
    start: number,
    length: number,
    theme: number,
    calls: number,
    errors: number,
    busy: number,
    longest: number,
    line: string
];

interface Lane {
    pid: number;
    tid: number;
    name: string;
    leader: number; // the first lane of its process, which alone has the command line
    command?: string;
    start: number;
    end: number;
    stretches: Stretch[];
    signals: [time: number, name: string][];
}

interface TimelineData {
    themes: string[];
    grain: number;
    lostLanes: number;
    lostSignals: number;
    lanes: Lane[];
}

// The first node is the root. A parent comes before its children, and its weight includes theirs.
interface FlameData {
    measure: "cpu" | "wall" | "events" | "calls" | "time" | "functions" | "function_time";
    nodes: [parent: number, name: string, ...weights: number[]][]; // two: before and after
    pruned: boolean;
}
