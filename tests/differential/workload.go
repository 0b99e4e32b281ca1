// Files and sockets, as a Go program uses them.
package main

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// Otherwise the scheduler decides which thread makes each call.
func init() {
	runtime.LockOSThread()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func copyEntry(path string, entry fs.DirEntry, err error) error {
	check(err)
	target := filepath.Join("copy", path)
	switch {
	case entry.IsDir():
		return os.MkdirAll(target, 0o755)
	case entry.Type().IsRegular():
		return os.WriteFile(target, must(os.ReadFile(path)), must(entry.Info()).Mode())
	default:
		return os.Symlink(must(os.Readlink(path)), target)
	}
}

func main() {
	check(filepath.WalkDir("tree", copyEntry))
	check(os.RemoveAll("copy"))

	listener := must(net.Listen("unix", "socket"))
	client := must(net.Dial("unix", "socket"))
	server := must(listener.Accept())
	must(client.Write([]byte("a line\n")))
	must(server.Read(make([]byte, 100)))
	check(client.Close())
	check(server.Close())
	check(listener.Close())
}
