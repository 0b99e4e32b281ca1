// Writes and reads back, in turns of the event loop, until the file "stop" exists.
const assert = require("assert");
const fs = require("fs/promises");

async function main() {
    const file = await fs.open("node.data", "w+");
    for (let round = 0; !(await fs.stat("stop").catch(() => false)); round++) {
        const text = String(round).padStart(16);
        await file.write(text, 0);
        assert.strictEqual((await file.read(Buffer.alloc(16), 0, 16, 0)).buffer.toString(), text);
    }
    await file.close();
}

main();
