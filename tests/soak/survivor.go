// Passes numbers through a pipe until the file "stop" exists, beside a goroutine that must be preempted.
package main

import (
	"encoding/binary"
	"os"
	"time"
)

func main() {
	reader, writer, _ := os.Pipe()
	go func() {
		for {
			for began := time.Now(); time.Since(began) < 15*time.Millisecond; {
			}
			time.Sleep(50 * time.Millisecond)
		}
	}()
	go func() {
		for round := uint64(0); ; round++ {
			binary.Write(writer, binary.LittleEndian, round)
		}
	}()
	for round := uint64(0); ; round++ {
		var seen uint64
		if binary.Read(reader, binary.LittleEndian, &seen) != nil || seen != round {
			os.Exit(2)
		}
		if _, err := os.Stat("stop"); err == nil {
			return
		}
	}
}
