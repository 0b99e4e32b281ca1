// Sends a byte through a file from each of many goroutines, and prints how many arrived.
package main

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	count, err := strconv.Atoi(os.Args[1])
	must(err)
	file, err := os.OpenFile("data", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	must(err)
	var group sync.WaitGroup
	for i := 0; i < count; i++ {
		group.Add(1)
		go func(place int64) {
			defer group.Done()
			got := []byte{0}
			_, err := file.WriteAt([]byte{byte(place)}, place)
			must(err)
			time.Sleep(time.Millisecond)
			_, err = file.ReadAt(got, place)
			must(err)
			if got[0] != byte(place) {
				panic("another byte came back")
			}
		}(int64(i))
	}
	group.Wait()
	facts, err := file.Stat()
	must(err)
	fmt.Println(facts.Size())
}
