"""Makes the programs, files and processes that an example names, in the example's folder."""
import re
import subprocess

RECIPES = {
    "app": "ln -s /usr/bin/dd app",
    "callers": 'ln -s "$PROGRAMS/callers" .',
    "cold": "seq 100000 >cold",
    "conf": "mkdir conf; touch conf/app.conf",
    "current": "ln -s v2/data.db current",
    "data.db": "head -c 3000000 /dev/zero >data.db",
    "flamegraph.pl": "program flamegraph.pl 'test -s \"$3\"'",
    "indexer": "program indexer 'exec \"$PROGRAMS/contend\" hot'",
    "keys": "mkdir -m 600 keys",
    "log": "ln -s /dev/null log",  # Thousands of syncs could take minutes on a real disk.
    "make": r"printf 'all: a b\na b:\n\ttouch $@\n' >Makefile",
    "pip": "mkdir .cache; program pip 'ls ~/.cache'",
    "rows.sql": """{ echo 'pragma synchronous=off; create table t(n);'
                     seq -f 'insert into t values(%g);' 600; } >rows.sql""",
    "run.sct.gz": "sctrace --record plain.sct true; gzip <plain.sct >run.sct.gz",
    "server": "program server 'echo row | dd of=data.db conv=fsync status=none'",
    "solver": "program solver 'exec \"$PROGRAMS/spender\" shares 50'",
    "spender": 'ln -s "$PROGRAMS/spender" .',
    "tar": "program tar 'exec \"$PROGRAMS/spender\" shares 50'",
    "warm": "seq 100000 >warm",
}
PROGRAM = r'''program() { printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }'''

# A page's process ids are never used, and neither is pidof: they could be anybody's.
PROCESS = re.compile(r'(?<=-p )(?:PID|\d+|"?\$\(pidof [\w-]+\)"?)')


def make_files(text, folder, environment):
    names = dict.fromkeys(re.findall(r"[\w.]+", text))
    recipes = [RECIPES[name] for name in names if name in RECIPES]
    recipes += [f"sctrace --record {name} true" for name in names
                if name.endswith(".sct") and not re.search(f"(--record |>){name}", text)]
    script = "\n".join([PROGRAM, *recipes])
    subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True)


def process_arguments(text, folder, programs):
    """A process that is deadlocked for --stuck, and otherwise one that keeps waking."""
    if "--stuck" in text:
        return [programs / "hang", "full_pipe"]
    named = re.search(r"pidof ([\w-]+)", text)
    link = folder / (named[1] if named else "target")
    link.symlink_to(programs / "waker")
    return [link, "poll", "5", "1000000"]
