// Writes once, through two functions of its own.
package main

import "os"

//go:noinline
func save() {
	os.Stdout.WriteString("saved\n")
}

func main() {
	save()
}
