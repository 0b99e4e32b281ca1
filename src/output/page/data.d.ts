// What sctrace puts in the page. Times are nanoseconds from the start of the trace.

interface Run {
    program: string;
    engine: string;
    attached: boolean;
    filtered: boolean;
    partial: boolean;
    epochMs: number;
    elapsed: number;
    threads: number;
    sheets: Sheet[];
    timeline: TimelineData;
    flames: FlameData[];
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
    look: "text" | "path" | "remark" | "figure" | "failures" | "percent";
}

interface Table {
    kind: "table";
    key?: string;
    columns: Column[];
    // A row is of data (0), a total (1), or a detail of the row of data above it (2).
    rows: [section: number, kind: number, ...cells: Cell[]][];
    sections: { title?: string; heading?: string }[];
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
    nodes: [parent: number, name: string, weight: number][];
    pruned: boolean;
}
