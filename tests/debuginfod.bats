# --debuginfod names a stripped program's code, from a server on loopback.
# shellcheck disable=SC2154 # start sets server, slow, target and tracer.

load helpers

setup() {
    harness_setup
    need gcc objcopy readelf python3
    echo '#include <stdio.h>
        #include <unistd.h>
        static void hidden(void) {
            printf("%d", getpid()), puts(""), puts("ready"), fflush(stdout), getc(fopen("release", "r"));
        }
        int main(void) { hidden(); }' | gcc -x c -g -Wl,--build-id -o program -
    folder=served/buildid/$(readelf -n program | sed -n 's/.*Build ID: //p')
    mkdir -p "$folder"
    objcopy --only-keep-debug program "$folder/debuginfo"
    objcopy --strip-all program
    start server python3 -u -m http.server --bind 127.0.0.1 --directory served 0
    wait_until has_line server.out 'port [0-9]+'
    DEBUGINFOD_URLS=http://127.0.0.1:$(grep -oP 'port \K[0-9]+' server.out)
    export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache
}

stop_server() {
    kill "$server"
    finish "$server" 143
}

@test "only the option reaches the server, and it gives the names" {
    touch release
    refute_match "$(sctrace -k -t write ./program 2>&1)" hidden
    refute_match "$(<server.err)" GET
    assert_match "$(sctrace --debuginfod -k -t write ./program 2>&1)" '\(hidden\+'
    stop_server
}

@test "a running process's files are fetched too" {
    need_attach
    start_held target ./program
    wait_until is_asleep "$target"
    assert_match "$(sctrace --debuginfod --stuck -k -p "$target" 2>&1)" '\(hidden\+'
    release
    finish "$target"
    stop_server
}

@test "so are those of its descendants" {
    need_attach
    start_held target sh -c './program; true'
    wait_until is_asleep "$(head -n 1 target.out)"
    assert_match "$(sctrace --debuginfod --stuck -k -p "$target" 2>&1)" '\(hidden\+'
    attach "$target" --debuginfod --descendants -k -o trace
    settle "$(head -n 1 target.out)"
    release
    finish "$target"
    finish "$tracer"
    assert_match "$(<trace)" '\(hidden\+'
    stop_server
}

# use_faulty_server STATEMENT: each request runs it first, and is served unless that returns.
use_faulty_server() {
    stop_server
    rm server.out
    start server python3 -u -c "if 1:
        import http.server, os, time
        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                $1
                super().do_GET()
        os.chdir('served')
        server = http.server.HTTPServer(('127.0.0.1', 0), Handler)
        print('faulty', server.server_port)
        server.serve_forever()"
    wait_until has_line server.out '^faulty [0-9]+$'
    DEBUGINFOD_URLS=http://127.0.0.1:$(grep -oP 'faulty \K[0-9]+' server.out)
}

@test "a server's error is told" {
    touch release
    use_faulty_server 'return self.send_error(500)'
    run -0 sctrace --debuginfod -k -t write ./program
    assert_match "$output" '^sctrace: no server gave the debug file of program$'
    stop_server
}

@test "a body that is no ELF is told, and is not kept" {
    touch release
    mv "$folder/debuginfo" right
    echo '<html>' >"$folder/debuginfo"
    run -0 sctrace --debuginfod -k -t write ./program
    assert_match "$output" '^sctrace: what the server gave is not the debug file of program$'
    mv right "$folder/debuginfo"
    assert_match "$(sctrace --debuginfod -k -t write ./program 2>&1)" '\(hidden\+'
    stop_server
}

use_slow_server() {
    need jq
    need_attach
    use_faulty_server "time.sleep(0.3 * ('${folder##*/}' in self.path))"
    fetched=cache/${folder##*/}/debuginfo
}

@test "a command's own file is fetched before it starts, so that no sample is missed" {
    use_slow_server
    start_held tracer sctrace --debuginfod --profile=wall -o trace ./program
    [[ -s $fetched ]]
    wait_until is_asleep "$(head -n 1 tracer.out)"
    release
    finish "$tracer"
    stop_server
}

@test "a wall profile tells of the time that a later download took from it" {
    use_slow_server
    start_held tracer sctrace --debuginfod --profile=wall --json -o trace sh -c ./program
    wait_until test -s "$fetched"
    wait_until is_asleep "$(head -n 1 tracer.out)"
    release
    finish "$tracer"
    assert_match "$(jq -r 'select(.final).notes[]' trace)" '^([3-9][0-9]{2}ms|[0-9.]+s) is missing or misplaced'
    stop_server
}

@test "a slow server shows progress, and a signal ends the wait" {
    need_attach
    start slow python3 -u -c 'if 1:
        import signal, socket
        server = socket.create_server(("127.0.0.1", 0))
        print(server.getsockname()[1])
        signal.pause()'
    wait_until has_line slow.out '^[0-9]+$'
    start_held target ./program
    DEBUGINFOD_URLS=http://127.0.0.1:$(<slow.out) start tracer sctrace --debuginfod -k -p "$target"
    wait_until has_line tracer.err '^sctrace: asking for the debug file of program$'
    kill -TERM "$tracer"
    wait_until has_ended "$tracer"
    release
    finish "$target"
    kill "$slow"
    finish "$slow" 143
    stop_server
}

@test "it is refused without a server or a use, and another program's file is not believed" {
    touch release
    DEBUGINFOD_URLS='' assert_refused 125 DEBUGINFOD_URLS --debuginfod -k true
    assert_refused 125 'names code' --debuginfod -c true
    echo 'void hidden(void) {} int main(void) {}' | gcc -x c -g -o "$folder/debuginfo" -
    refute_match "$(sctrace --debuginfod -k -t write ./program 2>&1)" hidden
    stop_server
}
