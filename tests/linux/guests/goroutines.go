// Go's runtime reads the vDSO itself, starts threads with raw clone, and preempts a spinning goroutine by a signal.
package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"time"
)

func main() {
	go func() {
		for {
		}
	}()
	time.Sleep(time.Millisecond)
	runtime.GC()
	output, err := exec.Command("echo", "child").Output()
	fmt.Println(string(output), err)

	defer func() { fmt.Println(recover()) }()
	var missing *int
	*missing = 1
}
